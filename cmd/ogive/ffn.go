package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/hf"
	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/file/apply"
	"github.com/ogive-go/ogive/nn"
)

func ffnCommand() *cobra.Command {
	var layer int
	cmd := &cobra.Command{
		Use:   "ffn DIR --layer N IN.npy OUT.npy",
		Short: "Run a feed-forward block of a Hugging Face model on a NumPy file",
		Long: `Run the feed-forward block of one layer of a Hugging Face model, without the
residual and the norm. DIR holds config.json and safetensors, single or sharded,
of BERT or a relative, GPT-2, Llama, Mistral, Qwen, Gemma, Phi-3 or Apertus.

IN is float16, float32 or float64, and its last axis is the model's hidden size.
It is streamed, so it may be larger than memory. OUT is float32, with the same
shape and order. It is written whole or not at all. It may be IN or another .npy
file, but never replaces a file of any other kind.`,
		Example: `  ogive ffn bert-base-uncased --layer 0 hidden.npy out.npy`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 3 {
				return usageError(cmd, fmt.Errorf("ffn takes three arguments, DIR IN.npy OUT.npy, but got %d", len(args)))
			}
			if !cmd.Flags().Changed("layer") {
				return usageError(cmd, errors.New("choose a layer with --layer; the first is 0"))
			}
			return nil
		},
		ValidArgsFunction: completeFFN,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := apply.Output(args[2]).Check(); err != nil { // before the model is loaded
				return err
			}
			block, err := loadFeedForward(args[0], layer)
			if err != nil {
				return err
			}
			return apply.Rows(cmd.Context(), block, args[1], args[2])
		},
	}
	cmd.Flags().IntVar(&layer, "layer", 0, "the layer, counted from 0 (required)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("layer", cobra.NoFileCompletions))
	return cmd
}

// loadFeedForward is hf.LoadFeedForward, for a block that there is the memory to load and to run.
func loadFeedForward(dir string, layer int) (*nn.FeedForward, error) {
	size, err := hf.FeedForwardSize(dir, layer)
	if err := cmp.Or(err, headroom.Check("the block", float64(size))); err != nil {
		return nil, err
	}
	block, err := hf.LoadFeedForward(dir, layer)
	if err != nil {
		return nil, err
	}
	const bytesPerFeature, bytesPerUnit = 24 << 10, 1 << 10 // in a batch of rows, and on each thread
	return block, headroom.Check("running the block", bytesPerFeature*float64(block.Dim())+bytesPerUnit*float64(block.Hidden()*runtime.GOMAXPROCS(0)))
}

func completeFFN(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	return completeApply(cmd, args, typed)
}
