// Load times hf.LoadFeedForward for bench. It is a process of its own so that it starts with
// untouched memory, as its peer does: the function load in bench/peers/peer_commands.py.
//
// Usage:
//
//	load DIR ROW.npy OUT.npy
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"time"

	"github.com/ogive-go/ogive/hf"
	"github.com/ogive-go/ogive/internal/file/npy"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: load DIR ROW.npy OUT.npy")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(dir, inPath, outPath string) error {
	in, err := npy.Open(inPath)
	if err != nil {
		return err
	}
	row := make([]float32, in.Len())
	if err := errors.Join(npy.Read(in, row, 0), in.Close()); err != nil {
		return err
	}

	start := time.Now()
	block, err := hf.LoadFeedForward(dir, 0)
	if err != nil {
		return err
	}
	loaded := time.Since(start)
	block.Forward(row, row)
	spans := map[string]float64{"loaded": loaded.Seconds() * 1e3, "to a row": time.Since(start).Seconds() * 1e3}

	file, err := os.Create(outPath)
	if err != nil {
		return err
	}
	out, err := npy.Create(file, in.Header)
	if err != nil {
		return err
	}
	return errors.Join(npy.Write(out, row, 0), out.Close(), json.NewEncoder(os.Stdout).Encode(map[string]any{"spans": spans}))
}
