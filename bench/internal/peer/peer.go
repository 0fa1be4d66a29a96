// Package peer runs other libraries as contenders, each in a worker process that it installs and starts.
package peer

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/internal/engine/isa"
)

// A Peer is another library, run by a worker process.
type Peer struct {
	title       string
	environment launcher
	script      string
	threads     int
	level       string // the instruction set that it is limited to, if any, by ogive's name for it
	hideAVX512  bool   // see peers/hide_avx512.py
}

// The peers, each on one thread. If OGIVE_ISA lowers ogive's instruction set, it lowers that of the Python peers too.
var (
	PyTorch      = pythonPeer("PyTorch", torchEnvironment, "peer_torch.py")
	OneDNN       = pythonPeer("oneDNN", torchEnvironment, "peer_onednn.py")
	ONNXRuntime  = pythonPeer("ONNX Runtime", ortEnvironment, "peer_ort.py")
	Transformers = pythonPeer("PyTorch", transformersEnvironment, "peer_models.py")
	GoMLX        = Peer{title: "GoMLX", environment: goBuild{}, threads: 1}
	GoMLXSIMD    = Peer{title: "GoMLX, SIMD", environment: goBuild{"go1.27.3", "simd"}, threads: 1}
)

func pythonPeer(title string, environment launcher, script string) Peer {
	return Peer{title: title, environment: environment, script: script, threads: 1}.LimitedTo(isa.Current().String())
}

// isaLimits are the environment variables that limit PyTorch and oneDNN to one of ogive's
// instruction sets. Their lowest setting still uses SSE vectors, which portable Go does not.
var isaLimits = map[string][]string{
	"avx2":     {"ATEN_CPU_CAPABILITY=avx2", "ONEDNN_MAX_CPU_ISA=AVX2", "MKL_ENABLE_INSTRUCTIONS=AVX2"},
	"portable": {"ATEN_CPU_CAPABILITY=default", "ONEDNN_MAX_CPU_ISA=SSE41", "MKL_ENABLE_INSTRUCTIONS=SSE4_2"},
}

// Lowers reports whether level is below the instruction set that the peers would choose themselves.
func Lowers(level string) bool { return isaLimits[level] != nil }

// LimitedTo limits the peer to one of ogive's instruction sets. ONNX Runtime has no such setting.
// Where AVX-512 cannot be hidden from it either, its title says which set it may use.
func (p Peer) LimitedTo(level string) Peer {
	switch best := slices.Max(isa.Available()).String(); {
	case !Lowers(level) || p.level == level:
	case p.environment != ortEnvironment:
		p.level = level
	case level == best:
	case level == "avx2" && canInterceptCPUID():
		p.level, p.hideAVX512 = level, true
	default:
		p.level, p.title = level, p.title+", free to use "+best
	}
	return p
}

func canInterceptCPUID() bool {
	info, _ := os.ReadFile("/proc/cpuinfo")
	return slices.Contains(strings.Fields(string(info)), "cpuid_fault")
}

func (p Peer) onOneThread() Peer {
	p.title, p.threads = strings.TrimSuffix(p.title, measure.TwoThreadsSuffix), 1
	return p
}

// WithScript returns the peer with another worker script from bench/peers, in the same environment.
func (p Peer) WithScript(script string) Peer {
	p.script = script
	return p
}

// Titled returns the peer with another title for its column.
func (p Peer) Titled(title string) Peer {
	p.title = title
	return p
}

// OnTwoThreads returns the peer with two threads.
func (p Peer) OnTwoThreads() Peer {
	p.title += measure.TwoThreadsSuffix
	p.threads = 2
	return p
}

// variables returns the settings that the libraries read from their environment.
func (p Peer) variables() []string {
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
	if p.hideAVX512 {
		variables = append(variables, "HIDE_AVX512=1")
	}
	return append(variables, isaLimits[p.level]...)
}

func (p Peer) Name() string { return p.title }

func (p Peer) ThreadCount() int { return p.threads }

// Ways returns the peer's ways to compute the case, after checking each output against ogive's.
func (p Peer) Ways(t *measure.LoadedCase) ([]measure.Way, error) {
	t.Cleanup(unloadAll)
	w, err := p.worker()
	if err != nil {
		return nil, err
	}
	// Overhead is timed on one thread: waking a thread pool for a tiny input can take longer
	// than a full-sized call that finds it awake.
	alone, err := p.onOneThread().worker()
	if err != nil {
		return nil, err
	}
	var tinyIDs []wayID
	if !t.KeepOverhead {
		if tinyIDs, err = alone.load(t.Build(t.OverheadShape)); len(tinyIDs) == 0 {
			return nil, err
		}
	}
	ids, err := w.load(t.Workload)
	if err != nil {
		return nil, err
	}
	var ways []measure.Way
	for _, v := range ids {
		if err := w.output(t.Workload.Output.Bytes, v); err != nil {
			return nil, err
		}
		if err := t.CheckOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w", v.Name, err)
		}
		e := measure.Way{Name: v.Name, Time: w.timer(v)}
		if i := slices.IndexFunc(tinyIDs, func(tiny wayID) bool { return tiny.Name == v.Name }); i >= 0 {
			e.Overhead = alone.timer(tinyIDs[i])
		} else if !t.KeepOverhead {
			return nil, fmt.Errorf("%s does not run on shape %v, so its overhead is unknown", v.Name, t.OverheadShape)
		}
		ways = append(ways, e)
	}
	return ways, nil
}
