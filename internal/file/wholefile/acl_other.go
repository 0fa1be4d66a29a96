//go:build unix && !linux && !darwin

package wholefile

import "os"

// copyACL does nothing: package unix cannot read the access control lists of the other Unix systems.
func copyACL(*os.File, string) error { return nil }
