// Package process measures the time and memory of whole processes.
package process

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
)

// A Metric is a column of a table of whole processes: a time or a peak of memory.
type Metric string

// WallTime is the time from the start of the process with the given title to its exit.
func WallTime(title string) Metric { return Metric(title + ", ms") }

// PeakMemory is the peak resident memory of the process with the given title.
func PeakMemory(title string) Metric { return Metric(title + ", MB") }

// SpanTime is the time of a part of the run, as the process itself reports it.
func SpanTime(title, span string) Metric { return WallTime(title + " " + span) }

func (r Metric) Name() string { return string(r) }

// Ways is never called, since a case of whole processes measures itself.
func (Metric) Ways(*measure.LoadedCase) ([]measure.Way, error) { return nil, errors.ErrUnsupported }

// A process is a command line that takes turns with the others of its case.
type process struct {
	title         string
	line          []string
	reportsItself bool // it prints a selfReport as JSON
}

// A selfReport is what a process says about its own run.
type selfReport struct {
	Spans   map[string]float64 // milliseconds
	Version string
}

// A Folder is a temporary folder, and the processes that run in it.
type Folder struct {
	dir       string
	tools     string // the folder of the built programs and the scripts
	python    string
	processes []process
	// Tolerance is set if every process writes OutputFile. The outputs must then agree to it.
	Tolerance float64
}

// OutputFile is the name of the array that a process writes.
const OutputFile = "out.npy"

func (s *Folder) path(name string) string { return filepath.Join(s.dir, name) }

// AddTimer adds a main package of this checkout that prints the times of its own spans.
func (s *Folder) AddTimer(title, folder string, args ...string) error {
	return s.addProgram(process{title, args, true}, folder)
}

// AddLoader is AddTimer for a program whose time goes into filling fresh memory. It runs three times in a row, and the best counts.
// A virtual machine may hand free memory back to its host within seconds, and getting it again takes ten times as long as the loading.
func (s *Folder) AddLoader(title, folder string, args ...string) (err error) {
	for range 3 {
		err = errors.Join(err, s.AddTimer(title, folder, args...))
	}
	return err
}

// addProgram adds a program of this checkout, which is built on first use.
func (s *Folder) addProgram(p process, folder string) error {
	program := filepath.Join(s.tools, filepath.Base(folder))
	p.line = append([]string{program}, p.line...)
	s.processes = append(s.processes, p)
	if _, err := os.Stat(program); err == nil {
		return nil
	}
	return peer.Build(folder, program)
}

// AddOgive adds the ogive command, with arguments that are separated by spaces.
func (s *Folder) AddOgive(title, arguments string) error {
	return s.addProgram(process{title: title, line: strings.Fields(arguments)}, "cmd/ogive")
}

// AddPython adds a job of bench/peers/peer_commands.py.
func (s *Folder) AddPython(title string, args ...string) {
	s.AddScript(title, s.python, "peer_commands.py", args...)
}

// AddScript adds a script of bench/peers that prints the times of its own spans.
func (s *Folder) AddScript(title, python, script string, args ...string) {
	s.processes = append(s.processes, process{title, peer.ScriptCommand(python, s.tools, script, args...), true})
}

// NewCase returns a case whose function prepare writes the input files and adds the processes.
// The -f flag selects it by the first word of its label.
func NewCase(label string, prepare func(*Folder) error) measure.Case {
	return measure.Case{Function: strings.Fields(label)[0], Label: label, Run: func(rounds int) (map[string]measure.Result, error) {
		return measureProcesses(prepare, rounds)
	}}
}

// measureProcesses keeps the lowest value of each metric, over rounds in which the processes take turns.
func measureProcesses(prepare func(*Folder) error, rounds int) (results map[string]measure.Result, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt) // to remove gigabytes of files
	defer stop()
	s := &Folder{}
	if s.python, err = peer.CommandsPython(); err != nil {
		return nil, err
	}
	if s.tools, err = peer.TempDir(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp(s.tools, "case"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(s.dir)) }()
	if err := prepare(s); err != nil {
		return nil, err
	}

	results = map[string]measure.Result{}
	for round := range rounds {
		for _, p := range s.processes {
			metrics, err := s.run(ctx, p)
			if err == nil && round == 0 && s.Tolerance > 0 {
				err = s.checkOutput()
			}
			// Once the output is removed, the system will not write it to the disk while the next process runs.
			if err = errors.Join(err, os.RemoveAll(s.path(OutputFile))); err != nil {
				return nil, fmt.Errorf("%s: %w", p.title, err)
			}
			for title, cost := range metrics {
				if best, ok := results[title.Name()]; !ok || cost < best.Cost {
					results[title.Name()] = measure.Result{Cost: cost}
				}
			}
		}
	}
	return results, nil
}

// run goes through GNU time, since Linux would count bench's own memory in the peak of its child.
func (s *Folder) run(ctx context.Context, p process) (map[Metric]float64, error) {
	gnuTime, peakFile := filepath.Join(filepath.Dir(s.python), "time"), s.path("peak")
	cmd := exec.CommandContext(ctx, gnuTime, append([]string{"--format=%M", "--output=" + peakFile}, p.line...)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = s.dir, &stderr
	if p.reportsItself {
		cmd.Stdout = &stdout
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, &stderr)
	}
	elapsed := time.Since(start)
	peak, err := os.ReadFile(peakFile)
	if err != nil {
		return nil, err
	}
	kibibytes, err := strconv.ParseFloat(string(bytes.TrimSpace(peak)), 64)
	metrics := map[Metric]float64{WallTime(p.title): elapsed.Seconds() * 1e3, PeakMemory(p.title): kibibytes * 1024 / 1e6}
	if err != nil || !p.reportsItself {
		return metrics, err
	}
	var own selfReport
	err = json.Unmarshal(stdout.Bytes(), &own)
	for span, ms := range own.Spans {
		metrics[SpanTime(p.title, span)] = ms
	}
	if own.Version != "" {
		peer.AddVersion(own.Version)
	}
	return metrics, err
}

// checkOutput keeps the first output, which is ogive's, and compares the later ones with it.
func (s *Folder) checkOutput() error {
	first := s.path("first.npy")
	if _, err := os.Stat(first); err != nil {
		return os.Rename(s.path(OutputFile), first)
	}
	return compareArrays(s.path(OutputFile), first, s.Tolerance)
}
