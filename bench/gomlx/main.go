// Gomlx is the worker that times GoMLX's Go backend for bench, which builds and
// starts it. It answers the same requests as ../peers/worker.py, for float32.
package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/ogive-go/ogive/bench/internal/turn"
)

type request struct {
	Load         *workload
	Output, Time *int
	Unload       bool
}

type workload struct {
	Op     string
	Axis   int
	Inputs []tensor
}

type tensor struct {
	Shape []int
	data  []float32
}

type server struct {
	in     *bufio.Reader
	out    io.Writer
	loaded []*program
}

func main() {
	s := server{in: bufio.NewReader(os.Stdin), out: os.Stdout}
	os.Stdout = must(os.OpenFile(os.DevNull, os.O_WRONLY, 0)) // the backend prints its settings there
	err := s.send(version())
	for err == nil {
		err = s.answer()
	}
	if !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func version() string {
	info, _ := debug.ReadBuildInfo()
	i := slices.IndexFunc(info.Deps, func(m *debug.Module) bool { return m.Path == "github.com/gomlx/compute" })
	return fmt.Sprintf("GoMLX compute %s (%s)", info.Deps[i].Version, runtime.Version())
}

func (s *server) answer() error {
	line, err := s.in.ReadBytes('\n')
	if err != nil {
		return err
	}
	var r request
	if err := json.Unmarshal(line, &r); err != nil {
		return err
	}
	switch {
	case r.Load != nil:
		return s.load(r.Load)
	case r.Output != nil:
		return binary.Write(s.out, binary.NativeEndian, s.loaded[*r.Output].output())
	case r.Time != nil:
		return s.send(turn.Best(turn.Repeat(s.loaded[*r.Time].run)))
	case r.Unload:
		for _, p := range s.loaded {
			p.executable.Finalize()
		}
		s.loaded = nil
		return s.send(nil)
	}
	return fmt.Errorf("unknown request %s", line)
}

func (s *server) load(w *workload) error {
	for i, t := range w.Inputs {
		w.Inputs[i].data = make([]float32, t.shape().Size())
		if err := binary.Read(s.in, binary.NativeEndian, w.Inputs[i].data); err != nil {
			return err
		}
	}
	var ways []map[string]any
	for _, p := range compile(w) {
		ways = append(ways, map[string]any{"id": len(s.loaded), "name": p.name})
		s.loaded = append(s.loaded, p)
	}
	runtime.GC() // so that no collection falls within a turn
	return s.send(ways)
}

func (s *server) send(reply any) error { return json.NewEncoder(s.out).Encode(reply) }
