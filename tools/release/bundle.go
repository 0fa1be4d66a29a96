package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"time"
)

// A bundle is what one archive holds, in a folder with the bundle's name.
type bundle struct {
	platform
	name     string
	modified time.Time
	files    []file
}

type file struct {
	path string
	mode fs.FileMode
	data []byte
}

func (b bundle) tar(w io.Writer) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range b.files {
		header := &tar.Header{Name: b.name + "/" + f.path, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: b.modified}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func (b bundle) zip(w io.Writer) error {
	archive := zip.NewWriter(w)
	for _, f := range b.files {
		header := &zip.FileHeader{Name: b.name + "/" + f.path, Method: zip.Deflate, Modified: b.modified}
		header.SetMode(f.mode)
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := member.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
