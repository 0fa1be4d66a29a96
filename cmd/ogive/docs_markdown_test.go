package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var repository, _ = filepath.Abs("../..") // if this fails, so does readPages

// A page is a Markdown file of the repository.
type page struct {
	name   string // its path from the root
	lines  []string
	prose  []string // the lines outside the blocks
	blocks []block
}

// A block is fenced code.
type block struct {
	page     string
	first    int // the index in the page of its first line
	lines    []string
	language string
	options  map[string]string // the words after the language, each NAME or NAME=VALUE
}

func (b block) String() string { return fmt.Sprintf("%s:%d", b.page, b.first) }

func readPages(t *testing.T) (pages []page) {
	t.Helper()
	files := os.DirFS(repository)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (name[0] == '.' || name == "dist"):
			return fs.SkipDir
		case filepath.Ext(name) != ".md":
			return nil
		}
		text, err := fs.ReadFile(files, name)
		pages = append(pages, parsePage(t, name, string(text)))
		return err
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("found %d pages: %v", len(pages), err)
	}
	return pages
}

func parsePage(t *testing.T, name, text string) page {
	t.Helper()
	p := page{name: name, lines: strings.Split(text, "\n")}
	var open *block
	for i, line := range p.lines {
		info, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case isFence && open == nil:
			language, options, _ := strings.Cut(info, " ")
			open = &block{page: name, first: i + 1, language: language, options: map[string]string{}}
			for option := range strings.FieldsSeq(options) {
				key, value, _ := strings.Cut(option, "=")
				if !slices.Contains([]string{"within", "slow", "skip", "from"}, key) {
					t.Errorf("%v: unknown option %s", open, option)
				}
				open.options[key] = value
			}
		case isFence:
			open.lines = p.lines[open.first:i]
			p.blocks, open = append(p.blocks, *open), nil
		case open == nil:
			p.prose = append(p.prose, line)
		}
	}
	if open != nil {
		t.Errorf("%v: the block has no end", open)
	}
	return p
}

// A command is a shell command in a block.
type command struct {
	source []string // its lines, of which all but the last end in a backslash
	output []string // the lines that follow it in a console block
}

// commands returns the commands of a console or sh block.
func (b block) commands() (commands []command) {
	if b.language != "console" && b.language != "sh" {
		return nil
	}
	continued := false
	for _, line := range b.lines {
		switch last := len(commands) - 1; {
		case continued:
			commands[last].source = append(commands[last].source, line)
		case b.language == "sh" || last < 0 || strings.HasPrefix(line, "$ "):
			commands = append(commands, command{source: []string{line}})
		default:
			commands[last].output = append(commands[last].output, line)
			continue
		}
		continued = strings.HasSuffix(line, `\`)
	}
	return commands
}

var (
	shellWord   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"\\])+`)
	shellQuotes = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

// words splits a command as a shell would, up to a comment, a pipe or a redirection.
func (c command) words() (words []string) {
	for _, word := range shellWord.FindAllString(strings.TrimPrefix(strings.Join(c.source, " "), "$ "), -1) {
		if strings.ContainsAny(word[:1], "#|>&") {
			break
		}
		words = append(words, shellQuotes.ReplaceAllString(word, "$1$2"))
	}
	return words
}

// ogiveArgs returns the arguments of a command that runs ogive.
func (c command) ogiveArgs() (args []string, ok bool) {
	words := c.words()
	for _, start := range [][]string{{"ogive"}, {"go", "run", "./cmd/ogive"}} {
		if len(words) >= len(start) && slices.Equal(words[:len(start)], start) {
			return words[len(start):], true
		}
	}
	return nil, false
}
