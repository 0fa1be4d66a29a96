package peer

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/ogive-go/ogive/bench/peers"
)

// pool holds the workers of the whole run. Each starts on first use and stays alive until Close.
var pool struct {
	dir      string // a temporary folder, with a copy of the scripts and the programs that were built
	running  map[Peer]*worker
	versions []string
}

// TempDir returns a folder that lasts until Close.
func TempDir() (dir string, err error) {
	if pool.dir == "" {
		if pool.dir, err = os.MkdirTemp("", "ogive-bench"); err == nil {
			err = os.CopyFS(filepath.Join(pool.dir, "peers"), peers.Scripts)
		}
	}
	return pool.dir, err
}

// worker returns the peer's worker, which it starts if need be.
func (p Peer) worker() (*worker, error) {
	if w, ok := pool.running[p]; ok {
		return w, nil
	}
	dir, err := TempDir()
	if err != nil {
		return nil, err
	}
	w, err := startWorker(p, dir)
	if err != nil {
		return nil, err
	}
	if pool.running == nil {
		pool.running = map[Peer]*worker{}
	}
	pool.running[p] = w
	AddVersion(w.version)
	return w, nil
}

// unloadAll has every worker free its workloads.
func unloadAll() (err error) {
	for _, w := range pool.running {
		err = errors.Join(err, w.unload())
	}
	return err
}

// AddVersion records the version of a peer that ran.
func AddVersion(version string) { pool.versions = append(pool.versions, version) }

// Versions returns the names and versions of the peers that ran.
func Versions() []string { return slices.Compact(slices.Sorted(slices.Values(pool.versions))) }

// Close stops the workers and removes the temporary folder.
func Close() (err error) {
	for _, w := range pool.running {
		err = errors.Join(err, w.close())
	}
	return errors.Join(err, os.RemoveAll(pool.dir))
}
