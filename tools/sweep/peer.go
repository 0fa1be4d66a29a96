package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/sweep"
)

// A peer is another library, behind a process that answers requests on its
// standard input. A request is the line "TYPE COUNT DIRECTION NAME [PARAM ...]"
// and then COUNT raw little-endian inputs; the answer is as many results.
type peer struct {
	process  *exec.Cmd
	requests io.WriteCloser
	answers  io.Reader

	mu  sync.Mutex
	err error // the first failure
}

func startPeer(command []string) (*peer, error) {
	p := &peer{process: exec.Command(command[0], command[1:]...)}
	p.process.Stderr = os.Stderr
	var err error
	if p.requests, err = p.process.StdinPipe(); err != nil {
		return nil, err
	}
	if p.answers, err = p.process.StdoutPipe(); err != nil {
		return nil, err
	}
	return p, p.process.Start()
}

func (p *peer) String() string { return "peer" }

func (p *peer) close() error { return errors.Join(p.requests.Close(), p.process.Wait()) }

func (p *peer) open(f ogive.Func, d oracle.Direction) (sweep.Kernel[float32], sweep.Kernel[float64], func() error) {
	curve := fmt.Sprintf("%v %s", d, f.Name())
	for _, param := range f.Params() {
		curve += fmt.Sprintf(" %v", param)
	}
	return peerKernel[float32](p, curve), peerKernel[float64](p, curve), func() error { return p.err }
}

func peerKernel[T float32 | float64](p *peer, curve string) sweep.Kernel[T] {
	ask := func(dst, x []T) error {
		if _, err := fmt.Fprintf(p.requests, "%T %d %s\n", T(0), len(x), curve); err != nil {
			return err
		}
		if err := binary.Write(p.requests, binary.LittleEndian, x); err != nil {
			return err
		}
		return binary.Read(p.answers, binary.LittleEndian, dst)
	}
	return func(dst, x []T) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.err != nil {
			return
		}
		if err := ask(dst, x); err != nil {
			p.err = fmt.Errorf("asking the peer for %s: %w", curve, err)
		}
	}
}
