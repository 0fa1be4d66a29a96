package isa

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestANameOnlyLowersTheLevel(t *testing.T) {
	for best := range Level(Count) {
		for asked := range Level(Count) {
			for _, name := range []string{asked.String(), strings.ToUpper(asked.String())} {
				if got := limit(name, best); got != min(asked, best) {
					t.Errorf("%q on a CPU with %v gives %v", name, best, got)
				}
			}
		}
		for _, name := range []string{"", "sse2"} {
			if got := limit(name, best); got != best {
				t.Errorf("%q on a CPU with %v gives %v", name, best, got)
			}
		}
	}
}

func TestUseSwitchesToEachAvailableLevel(t *testing.T) {
	levels, before := Available(), Current()
	if levels[0] != Portable || !slices.IsSorted(levels) || levels[len(levels)-1] != detect() {
		t.Errorf("%v should run from portable to %v", levels, detect())
	}
	for _, level := range levels {
		restore := Use(level)
		during := Current()
		if restore(); during != level || Current() != before {
			t.Errorf("Use(%v) gave %v, and then %v in place of %v", level, during, Current(), before)
		}
	}
}

// A kernel on a CPU that lacks its instructions would crash.
func TestStartUpHeedsTheEnvironmentAndTheCPU(t *testing.T) {
	const child = "OGIVE_TEST_PRINT_ISA"
	if os.Getenv(child) != "" {
		fmt.Println(Current())
		return
	}
	if runtime.GOARCH != "amd64" || Count == 1 {
		t.Skip("only amd64's assembly depends on the CPU")
	}
	const withoutAVX512 = Portable + 1
	for setting, want := range map[string]Level{
		"OGIVE_ISA=portable":       Portable,
		"GODEBUG=cpu.fma=off":      Portable,
		"GODEBUG=cpu.f16c=off":     Portable,
		"GODEBUG=cpu.avx2=off":     Portable,
		"GODEBUG=cpu.avx512f=off":  min(best, withoutAVX512),
		"GODEBUG=cpu.avx512bw=off": min(best, withoutAVX512),
	} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), child+"=1", "OGIVE_ISA=", "GORACE=atexit_sleep_ms=0", setting)
		if out, err := cmd.Output(); err != nil || !strings.HasPrefix(string(out), want.String()+"\n") {
			t.Errorf("%s: got %q, %v; want %v", setting, out, err, want)
		}
	}
}
