//go:build !linux

package wholefile

import (
	"context"
	"os"
)

// writeBack leaves everything to Sync, since only Linux can start it early.
func writeBack(context.Context, *os.File) {}
