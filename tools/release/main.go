// Release builds the ogive command for each platform, and packs the archives and
// their checksums into a directory:
//
//	go run ./tools/release [-o dist]
//
// Run it from the root of a git checkout. The version is the one that the go
// command stamps: the commit's tag, or else a pseudo-version. The same commit and
// toolchain give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

var platforms = []platform{
	{"linux", "amd64"}, {"linux", "arm64"},
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"windows", "amd64"}, {"windows", "arm64"},
}

func main() {
	log.SetFlags(0)
	dir := flag.String("o", "dist", "the `directory` to write to")
	if flag.Parse(); flag.NArg() > 0 {
		log.Fatalf("release: unexpected argument %q", flag.Arg(0))
	}
	if err := release(*dir); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(dir string) error {
	// All are built before any is written: a new file in the checkout would add "+dirty" to the later versions.
	var bundles []bundle
	for _, p := range platforms {
		log.Printf("building %s/%s", p.os, p.arch)
		b, err := build(p)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", p.os, p.arch, err)
		}
		bundles = append(bundles, b)
	}
	return write(dir, bundles)
}

// write stores an archive of each bundle, and their checksums as sha256sum prints them.
func write(dir string, bundles []bundle) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, b := range bundles {
		name, pack := b.name+".tar.gz", b.tar
		if b.os == "windows" {
			name, pack = b.name+".zip", b.zip
		}
		var archive bytes.Buffer
		if err := pack(&archive); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), archive.Bytes(), 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
		log.Print(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o644)
}
