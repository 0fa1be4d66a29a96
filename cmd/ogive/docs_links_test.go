package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	codeSpan     = regexp.MustCompile("`[^`]*`")
	link         = regexp.MustCompile(`\]\(([^)\s]*)\)`)
	heading      = regexp.MustCompile(`^#+ (.*)`)
	notInAnchors = regexp.MustCompile(`[^\pL\d _-]`)
	sourcePath   = regexp.MustCompile("`((?:internal|cmd|bench|tools|examples|nn|hf|optim)/[\\w./*-]+)`")
)

// anchors returns the names that GitHub gives to the page's headings.
func (p page) anchors() map[string]bool {
	anchors := map[string]bool{}
	for _, line := range p.prose {
		if match := heading.FindStringSubmatch(link.ReplaceAllString(line, "")); match != nil {
			name := strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
			unique := name
			for i := 1; anchors[unique]; i++ {
				unique = fmt.Sprintf("%s-%d", name, i)
			}
			anchors[unique] = true
		}
	}
	return anchors
}

func TestDocsLinksResolve(t *testing.T) {
	pages, anchors := readPages(t), map[string]map[string]bool{}
	for _, p := range pages {
		anchors[p.name] = p.anchors()
	}
	for _, p := range pages {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(strings.Join(p.prose, "\n"), ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, hasAnchor := strings.Cut(match[1], "#")
			target := p.name
			if file != "" {
				target = path.Join(path.Dir(p.name), file)
			}
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.name, match[1])
			} else if hasAnchor && !anchors[target][anchor] {
				t.Errorf("%s links to %s, but %s has no such heading", p.name, match[1], target)
			}
		}
	}
}

// A path such as `internal/spec/named.go` starts from the root, or from the page's folder.
func TestDocsNameRealFiles(t *testing.T) {
	exists := func(pattern string) bool {
		matches, err := filepath.Glob(filepath.Join(repository, pattern))
		return err == nil && len(matches) > 0
	}
	for _, p := range readPages(t) {
		for _, match := range sourcePath.FindAllStringSubmatch(strings.Join(p.prose, "\n"), -1) {
			if !exists(match[1]) && !exists(path.Join(path.Dir(p.name), match[1])) {
				t.Errorf("%s names %s, which does not exist", p.name, match[1])
			}
		}
	}
}
