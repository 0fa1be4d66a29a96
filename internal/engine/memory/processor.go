package memory

import _ "unsafe" // for go:linkname

// processor returns the number of the scheduler's processor that runs the caller. It is only a
// hint, since the goroutine may move at once.
func processor() int {
	id := procPin()
	procUnpin()
	return id
}

// The runtime keeps these two open to other packages, and their signatures fixed: see go.dev/issue/67401.

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()
