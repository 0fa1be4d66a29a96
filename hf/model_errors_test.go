package hf

import (
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
)

func wantMessage(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %q, want one with %q", err, want)
	}
}

func TestSettingsThatAreRefused(t *testing.T) {
	for _, test := range []struct{ model, members, want string }{
		{"bert", `"position_embedding_type": "relative_key"`, `position_embedding_type is "relative_key", but`},
		{"bert", `"is_decoder": true`, "is_decoder is true, but ogive implements only false"},
		{"bert", `"pruned_heads": {"0": [1]}`, "pruned_heads is"},
		{"bert", `"num_attention_heads": 3`, "3 attention heads do not divide a hidden size of 8"},
		{"bert", `"num_attention_heads": 0`, "num_attention_heads is 0"},
		{"bert", `"layer_norm_eps": -1`, "layer_norm_eps is -1"},
		{"bert", `"vocab_size": 8`, "has shape [7 8], but config.json implies [8 8]"},
		{"roberta", `"pad_token_id": 23`, "positions start at 24"},
		{"mpnet", `"relative_attention_num_buckets": 16`, "relative_attention_num_buckets is 16"},
		{"gpt2", `"add_cross_attention": true`, "add_cross_attention is true"},
		{"llama", `"is_causal": false`, "is_causal is false"},
		{"llama", `"per_layer_config": {"1": {"head_dim": 2}}`, "per_layer_config is"},
		{"llama", `"num_key_value_heads": 3`, "num_key_value_heads is 3, which does not divide"},
		{"llama", `"head_dim": 3`, "an even number of features"},
		{"llama", `"partial_rotary_factor": 0.5`, "partial_rotary_factor is 0.5"},
		{"llama", `"rope_scaling": {"type": "proportional"}`, `rope_type is "proportional"`},
		{"llama", `"rope_scaling": {"type": "linear"}`, "factor is missing"},
		{"llama", `"rope_scaling": {"type": "longrope", "short_factor": [1]}`, "short_factor must list 2"},
		{"llama", `"rope_parameters": {"rope_theta": "big"}`, `rope_theta is "big", not a number`},
		{"llama", `"rope_parameters": {"full_attention": {}}`, "a set for each type of layer"},
		{"llama", `"attention_bias": true`, "no tensor layers.0.self_attn.q_proj.bias"},
		{"llama", `"num_hidden_layers": 3`, "no tensor layers.2."},
		{"llama", `"num_hidden_layers": 1`, `has the tensor "layers.1.`},
		{"llama-biased", `"attention_bias": false`, `has the tensor "transformer.layers.0.self_attn.k_proj.bias"`},
		{"mistral", `"layer_types": ["full_attention", "full_attention"]`, "layer_types is"},
		{"qwen2", `"layer_types": ["full_attention"]`, "layer_types lists 1 layers"},
		{"qwen2", `"layer_types": ["full_attention", "chunked_attention"]`, `layer_types has "chunked_attention"`},
		{"qwen2", `"layer_types": ["full_attention", "sliding_attention"]`, "use_sliding_window is false"},
		{"gemma2", `"use_bidirectional_attention": true`, "use_bidirectional_attention is true"},
		{"gemma2", `"attn_logit_softcapping": 0`, "attn_logit_softcapping is 0"},
		{"gemma3-text", `"rope_parameters": {"rope_theta": 5}`, "rope_parameters must hold an object for"},
	} {
		f := copyOf(t, test.model)
		f.setText(test.members)
		_, err := Load(f.dir)
		wantMessage(t, err, test.want)
	}
}

func TestTensorsThatAreRefused(t *testing.T) {
	for _, test := range []struct{ model, copyOf, name string }{
		{"llama", "norm.weight", "layers.1.self_attn.q_norm.weight"},
		{"llama", "norm.weight", "layers.0.input_layernorm.bias"},
		{"llama", "norm.weight", "embed_scale"},
		{"qwen2", "model.norm.weight", "model.layers.1.self_attn.o_proj.bias"},
		{"qwen2", "model.norm.weight", "model.layers.1.self_attn.sinks"},
		{"qwen2", "model.norm.weight", "lm_head.bias"},
		{"bert", "pooler.dense.bias", "encoder.layer.0.attention.self.distance_embedding.weight"},
		{"bert-head", "cls.predictions.bias", "bert.embeddings.task_type_embeddings.weight"},
	} {
		f := copyOf(t, test.model)
		f.addTensor(test.name, test.copyOf)
		_, err := Load(f.dir)
		wantMessage(t, err, `has the tensor "`+test.name+`"`)
	}
}

func TestBadTexts(t *testing.T) {
	m, dst := copyOf(t, "roberta").load(), make([]float32, 3*8)
	wantMessage(t, m.Encode(dst, []int{1}, []int{2, 7}), "text 1: id 7, at position 1, is out of range: the model has ids 0 to 6")
	wantMessage(t, m.Encode(dst, []int{1, 2, -1}), "id -1, at position 2")
	wantMessage(t, m.Encode(dst, make([]int, 24)), "24 tokens are too long for this model, which takes at most 23")
	wantMessage(t, m.Encode(dst, []int{1}), "dst has 24 elements, but needs 8 for each of 1 tokens")
	if slices.Max(dst) != 0 {
		t.Error("a call that failed wrote to dst")
	}
	_, err := m.NewDecoder()
	wantMessage(t, err, "is an encoder")
	wantMessage(t, m.Logits(nil, nil), "is an encoder")
	_, err = m.WithActivation(ogive.MustParse("relu"), 2)
	wantMessage(t, err, "layer 2 is out of range")
	_, err = copyOf(t, "llama").load().NewDecoder()
	wantMessage(t, err, "no tensor lm_head.weight")
}

func TestBadTokensLeaveTheDecoderAsItWas(t *testing.T) {
	m := varied(t, "llama-wide", variations(t)["llama-wide"]["dynamic"]).load()
	d, got, want := newDecoder(t, m), make([]float32, 7), make([]float32, 7)
	must(t, d.Next(nil, 1, 2))
	wantMessage(t, d.Next(got), "at least one id")
	wantMessage(t, d.Next(got[1:], 1), "logits has 6 elements, but the model has 7 ids")
	wantMessage(t, d.Next(got, 3, 9), "id 9, at position 3")
	wantMessage(t, d.Next(got, make([]int, 23)...), "25 tokens are too long for this model, which takes at most 24; ogive does not implement dynamic")
	wantMessage(t, m.Logits(got, make([]float32, 16)), "not the same number of rows")
	must(t, d.Next(got, 3))
	must(t, newDecoder(t, m).Next(want, 1, 2, 3))
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
