//go:build linux && cgo

package headroom

import (
	"os"

	"golang.org/x/sys/unix"
)

// Where there is a C compiler, "go build" links the command with the C library, because its flag
// parser imports net. That library then starts every thread, and maps this much for its stack.
const threadBytes = 8 << 20

// shareMallocArenas stops glibc from reserving 64 MiB of addresses for each thread, which under "ulimit -v"
// leaves little or nothing for the heap. glibc reads that setting only when a program starts.
func shareMallocArenas() {
	const setting = "MALLOC_ARENA_MAX"
	_, isSet := os.LookupEnv(setting)
	if _, limited := resourceLimit(unix.RLIMIT_AS); isSet || !limited {
		return
	}
	if self, err := os.Executable(); err == nil {
		_ = unix.Exec(self, os.Args, append(os.Environ(), setting+"=1")) // if that fails, the program goes on as it is
	}
}
