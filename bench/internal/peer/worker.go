package peer

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/turn"
)

// A worker is a process that runs one peer. The other end of its pipes is
// peers/worker.py or gomlx/main.go.
type worker struct {
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	version string
	weights string // the name of the last weights that it was sent
}

func startWorker(p Peer, dir string) (*worker, error) {
	cmd, err := p.environment.command(p, dir)
	if err != nil {
		return nil, err
	}
	cmd.Env = append(os.Environ(), p.variables()...)
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	w := &worker{cmd: cmd, in: in, out: bufio.NewReader(out)}
	if err := w.receive(&w.version); err != nil {
		return nil, errors.Join(fmt.Errorf("starting %s (to reinstall a Python peer, delete its environment): %w", cmd.Path, err), w.close())
	}
	return w, nil
}

// A wayID identifies one of a peer's ways to compute a loaded workload.
type wayID struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// load sends the worker a copy of a workload, which it keeps until unload.
func (w *worker) load(work *measure.Workload) (ways []wayID, err error) {
	if err := w.send(request{"load": work}); err != nil {
		return nil, err
	}
	inputs := work.Inputs
	if work.Weights != "" && work.Weights == w.weights {
		inputs = inputs[:1]
	}
	w.weights = cmp.Or(work.Weights, w.weights)
	for _, t := range inputs {
		if _, err := w.in.Write(t.Bytes); err != nil {
			return nil, err
		}
	}
	err = w.receive(&ways)
	return ways, err
}

// output runs a way once and reads its result into dst.
func (w *worker) output(dst []byte, v wayID) error {
	if err := w.send(request{"output": v.ID}); err != nil {
		return err
	}
	_, err := io.ReadFull(w.out, dst)
	return err
}

func (w *worker) timer(v wayID) measure.Timer {
	return func() (ns float64, err error) {
		if err := w.send(request{"time": v.ID, "schedule": turn.Schedule()}); err != nil {
			return 0, err
		}
		err = w.receive(&ns)
		return ns, err
	}
}

func (w *worker) unload() error {
	if err := w.send(request{"unload": true}); err != nil {
		return err
	}
	return w.receive(new(any))
}

type request map[string]any

func (w *worker) send(r request) error { return json.NewEncoder(w.in).Encode(r) }

func (w *worker) receive(reply any) error {
	line, err := w.out.ReadBytes('\n')
	if err != nil {
		return fmt.Errorf("the worker stopped: %w", err)
	}
	return json.Unmarshal(line, reply)
}

func (w *worker) close() error { return errors.Join(w.in.Close(), w.cmd.Wait()) }
