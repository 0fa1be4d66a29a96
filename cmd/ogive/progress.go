package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// showProgress rewrites one line of a terminal with the progress, until hide is called. If w is not a terminal, it does nothing.
func showProgress(w io.Writer, line func(spent time.Duration) string) (hide func()) {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func() {}
	}
	const width = 77
	start, done := time.Now(), make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		for tick := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-tick:
				_, _ = fmt.Fprintf(w, "\r%-*.*s", width, width, line(time.Since(start)))
			case <-done:
				_, _ = fmt.Fprintf(w, "\r%*s\r", width+len("^C"), "")
				return
			}
		}
	})
	return func() {
		close(done)
		showing.Wait()
	}
}

func progressLine(progress *trial.Progress, runs int, spent time.Duration) string {
	finished := progress.Runs.Load()
	count, unit := progress.Epochs.Load(), "epochs"
	if steps := progress.Steps.Load(); steps > 0 {
		count, unit = steps, "steps"
	}
	line := fmt.Sprintf("Training: %d of %d runs, %d %s, %v", finished, runs, count, unit, spent.Round(time.Second))
	if finished > 1 {
		left := spent / time.Duration(finished) * time.Duration(int64(runs)-finished)
		line += fmt.Sprintf("; about %v left", left.Round(time.Second))
	}
	return line
}
