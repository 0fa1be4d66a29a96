package main

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const command = "./cmd/ogive"

type platform struct{ os, arch string }

// goCommand runs the go command, set to build for the oldest CPUs of p that Go supports, and returns its output.
func (p platform) goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+p.os, "GOARCH="+p.arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

// build compiles the command for p, and gathers it with the licences.
func build(p platform) (bundle, error) {
	temp, err := os.MkdirTemp("", "ogive-release-")
	if err != nil {
		return bundle{}, err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	name := "ogive"
	if p.os == "windows" {
		name += ".exe"
	}
	program := filepath.Join(temp, name)
	if _, err := p.goCommand("build", "-buildvcs=true", "-trimpath", "-ldflags=-s -w", "-o", program, command); err != nil {
		return bundle{}, err
	}
	version, committed, err := readVersion(program)
	if err != nil {
		return bundle{}, err
	}
	sources, err := p.licences()
	if err != nil {
		return bundle{}, err
	}
	maps.Copy(sources, map[string]string{name: program, "LICENSE": "LICENSE", "DATA.md": "internal/experiment/dataset/README.md"})

	b := bundle{platform: p, name: fmt.Sprintf("ogive_%s_%s_%s", version, p.os, p.arch), modified: committed}
	for _, member := range slices.Sorted(maps.Keys(sources)) {
		f := file{path: member, mode: 0o644}
		if member == name {
			f.mode = 0o755
		}
		if f.data, err = os.ReadFile(sources[member]); err != nil {
			return bundle{}, err
		}
		b.files = append(b.files, f)
	}
	return b, nil
}

// readVersion returns the version that a program reports, and the time of its commit.
func readVersion(program string) (version string, committed time.Time, err error) {
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return "", time.Time{}, err
	}
	for _, s := range info.Settings {
		if s.Key == "vcs.time" {
			committed, err = time.Parse(time.RFC3339, s.Value)
			return info.Main.Version, committed, err
		}
	}
	return "", time.Time{}, errors.New("the build has no version: run this in a git checkout")
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// licences finds the licence files of Go and of each module that the command
// links. It maps their paths in an archive to those on disk.
func (p platform) licences() (map[string]string, error) {
	modules, err := p.goCommand("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", command)
	if err != nil {
		return nil, err
	}
	root, err := p.goCommand("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	found := map[string]string{}
	for line := range strings.SplitSeq(modules+"\ngo "+root, "\n") {
		module, dir, _ := strings.Cut(line, " ")
		// Some modules keep the licence texts in a folder, and their LICENSE file only refers to it.
		paths, err := fs.Glob(os.DirFS(dir), "[Ll]icenses/*")
		top, readErr := os.ReadDir(dir)
		if err := errors.Join(err, readErr); err != nil {
			return nil, err
		}
		for _, entry := range top {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) {
				paths = append(paths, entry.Name())
			}
		}
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s has no licence file", module)
		}
		for _, name := range paths {
			found[path.Join("licenses", module, name)] = filepath.Join(dir, name)
		}
	}
	return found, nil
}
