//go:build unix && !linux

package wholefile

import "os"

// copyACL does nothing: on macOS and the BSDs, only the C library reads access control lists.
func copyACL(*os.File, string) error { return nil }
