package memory

import "syscall"

// A kernel that refuses the advice leaves the pages as they are.
func advise(pages []byte) { _ = syscall.Madvise(pages, syscall.MADV_HUGEPAGE) }
