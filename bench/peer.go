package main

import (
	"fmt"
	"slices"
	"strings"
)

// A peer is another library, run by a worker.
type peer struct {
	title       string
	environment launcher
	script      string
	threads     int
	level       string // the instruction set of ogive's that it is held to, if any
}

var (
	pyTorch     = peer{title: "PyTorch", environment: torchEnvironment, script: "peer_torch.py", threads: 1}
	oneDNN      = peer{title: "oneDNN", environment: torchEnvironment, script: "peer_onednn.py", threads: 1}
	onnxRuntime = peer{title: "ONNX Runtime", environment: ortEnvironment, script: "peer_ort.py", threads: 1}
	goMLX       = peer{title: "GoMLX", environment: goBuild{}, threads: 1}
	goMLXSIMD   = peer{title: "GoMLX, SIMD", environment: goBuild{"go1.27.3", "simd"}, threads: 1}
)

// ceilings are the settings that hold PyTorch and oneDNN to one of ogive's instruction sets.
// They cannot go below SSE, which portable Go does not get as vectors.
var ceilings = map[string][]string{
	"avx2":     {"ATEN_CPU_CAPABILITY=avx2", "ONEDNN_MAX_CPU_ISA=AVX2", "MKL_ENABLE_INSTRUCTIONS=AVX2"},
	"portable": {"ATEN_CPU_CAPABILITY=default", "ONEDNN_MAX_CPU_ISA=SSE41", "MKL_ENABLE_INSTRUCTIONS=SSE4_2"},
}

func (p peer) heldTo(level string) peer {
	if _, lower := ceilings[level]; lower {
		p.level = level
	}
	return p
}

func (p peer) onOneThread() peer {
	p.title, p.threads = strings.TrimSuffix(p.title, twoThreads), 1
	return p
}

func (p peer) onTwoThreads() peer {
	p.title += twoThreads
	p.threads = 2
	return p
}

// variables returns the settings that the libraries read from their environment.
func (p peer) variables() []string {
	variables := []string{
		fmt.Sprint("OMP_NUM_THREADS=", p.threads),
		fmt.Sprint("MKL_NUM_THREADS=", p.threads),
		fmt.Sprint("GOMAXPROCS=", p.threads),
		"OPENBLAS_NUM_THREADS=1",
		// OpenMP's threads spin from one call to the next, and sleep soon after a turn.
		"KMP_BLOCKTIME=2",
		// Freed memory stays mapped, so that temporaries cost no page faults.
		"MALLOC_MMAP_MAX_=0",
		"MALLOC_TRIM_THRESHOLD_=2000000000",
	}
	return append(variables, ceilings[p.level]...)
}

func (p peer) name() string { return p.title }

func (p peer) threadCount() int { return p.threads }

// enter gives an entry for each way that the peer has, once its output agrees with ogive's.
func (p peer) enter(t *trial) ([]entry, error) {
	w, err := t.peers.get(p)
	if err != nil {
		return nil, err
	}
	// Waking a pool for a tiny input can take longer than a whole call that finds it awake.
	alone, err := t.peers.get(p.onOneThread())
	if err != nil {
		return nil, err
	}
	var tinyWays []way
	if !t.whole {
		if tinyWays, err = alone.load(t.build(t.tiny)); len(tinyWays) == 0 {
			return nil, err
		}
	}
	ways, err := w.load(t.work)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, v := range ways {
		if err := w.output(t.work.Output.bytes, v); err != nil {
			return nil, err
		}
		if err := t.checkOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w", v.Name, err)
		}
		e := entry{way: v.Name, time: w.timer(v)}
		if i := slices.IndexFunc(tinyWays, func(tiny way) bool { return tiny.Name == v.Name }); i >= 0 {
			e.overhead = alone.timer(tinyWays[i])
		} else if !t.whole {
			return nil, fmt.Errorf("%s does not run on shape %v, so its overhead is unknown", v.Name, t.tiny)
		}
		entries = append(entries, e)
	}
	return entries, nil
}
