package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/sweep"
)

// A subject is an implementation to be measured: ogive on one instruction set, or a peer.
type subject interface {
	fmt.Stringer
	// open returns the kernels of one curve. They work until done is called,
	// which reports whether any of them failed to run.
	open(f ogive.Func, d oracle.Direction) (single sweep.Kernel[float32], double sweep.Kernel[float64], done func() error)
}

// library is ogive on one instruction set.
type library struct{ isa.Level }

func (l library) open(f ogive.Func, d oracle.Direction) (sweep.Kernel[float32], sweep.Kernel[float64], func() error) {
	restore := isa.Use(l.Level)
	return libraryKernel[float32](f, d), libraryKernel[float64](f, d), func() error { restore(); return nil }
}

func libraryKernel[T float32 | float64](f ogive.Func, d oracle.Direction) sweep.Kernel[T] {
	if d == oracle.Value {
		return func(dst, x []T) { ogive.Forward(f, dst, x) }
	}
	ones := slices.Repeat([]T{1}, 4096)
	return func(dst, x []T) {
		for i := 0; i < len(x); i += len(ones) {
			n := min(len(ones), len(x)-i)
			ogive.Backward(f, dst[i:i+n], ones[:n], x[i:i+n])
		}
	}
}

// instructionSets returns the listed ones, or by default all with vector code, best first.
func instructionSets(list string) ([]subject, error) {
	available := isa.Available()
	var subjects []subject
	if list == "" {
		for _, l := range slices.Backward(available) {
			if l != isa.Portable || len(available) == 1 {
				subjects = append(subjects, library{l})
			}
		}
		return subjects, nil
	}
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(available, func(l isa.Level) bool { return l.String() == name })
		if i < 0 {
			return nil, fmt.Errorf("this machine has the instruction sets %v, and not %q", available, name)
		}
		subjects = append(subjects, library{available[i]})
	}
	return subjects, nil
}
