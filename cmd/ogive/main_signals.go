package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ogive-go/ogive/internal/file/wholefile"
)

// hangUp is SIGHUP, which package syscall does not name on every system.
const hangUp = syscall.Signal(1)

// gracePeriod is how long a command has to notice that its context is cancelled.
const gracePeriod = 250 * time.Millisecond

// savingPartialWork counts the calls of savePartialWork that are in effect.
var savingPartialWork atomic.Int32

// savePartialWork lifts the grace period until done is called, for a command that reports what
// it has finished when it is interrupted. Such a command must watch its context closely.
func savePartialWork() (done func()) {
	savingPartialWork.Add(1)
	return func() { savingPartialWork.Add(-1) }
}

// interruptible returns a context that Ctrl-C, SIGTERM or SIGHUP cancels. The process then exits
// at a second signal, or if it is still running after the grace period, and leaves no temporary file.
func interruptible() context.Context {
	signals := make(chan os.Signal, 2)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, hangUp} {
		if !signal.Ignored(s) { // as nohup arranges for SIGHUP
			signal.Notify(signals, s)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		awaitExit(signals, cancel)
		wholefile.Abandon()
		// Abandon waits for a rename that has begun. Its command has then succeeded, and should say so.
		time.Sleep(50 * time.Millisecond)
		fmt.Fprintln(os.Stderr, "ogive:", errInterrupted)
		os.Exit(exitInterrupted)
	}()
	return ctx
}

// awaitExit calls cancel at the first signal, and returns when the process must exit.
func awaitExit(signals <-chan os.Signal, cancel func()) {
	<-signals
	cancel()
	for {
		select {
		case s := <-signals:
			// A closing terminal sends SIGHUP twice, which is no request to hurry.
			if s != hangUp {
				return
			}
		case <-time.After(gracePeriod):
			if savingPartialWork.Load() == 0 {
				return
			}
		}
	}
}
