// Package peers holds the Python scripts that run the peers, so that bench needs no checkout for them.
package peers

import "embed"

// Scripts are the Python files of this folder.
//
//go:embed *.py
var Scripts embed.FS
