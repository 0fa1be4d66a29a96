package main

// The tests in docs*_test.go keep the Markdown files true. Words after the language
// of a fenced block, which GitHub does not show, say how to check it:
//
//	```console             Each "$ ogive" or "$ go" command runs, and must print the lines
//	                       below it. A line of "..." stands for any lines. Timings may differ.
//	```console within=0.5  Numbers may differ by 0.5, or with within=2% by that share. It is for
//	                       what depends on the instruction set: last digits, and trainings.
//	```console slow        It runs only with the flag -slow.
//	```console skip        It needs files or modules that the repository lacks, or names the machine.
//	```sh                  Nothing runs. The flags of each ogive command must parse, as in every block.
//	```go from=PATH        Its lines stand in that file of the repository, which is compiled.
//
// ogive runs in a temporary folder that holds a copy of testdata/docs, and links to examples
// and hf. To write the real output into the blocks of a page that differ from it:
//
//	go test ./cmd/ogive -run Docs/tutorial -update

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	updateDocs = flag.Bool("update", false, "write the real output into the console blocks that differ from it")
	slowDocs   = flag.Bool("slow", false, "also run the console blocks that are marked slow")
)

func TestDocsShowRealOutput(t *testing.T) {
	if testing.Short() {
		t.Skip("trains networks")
	}
	for _, page := range readPages(t) {
		t.Run(strings.ReplaceAll(page.name, "/", "_"), func(t *testing.T) {
			enterDocsDir(t)
			updated := page.lines
			for _, b := range slices.Backward(page.blocks) { // so that an update moves no block that is yet to come
				_, skip := b.options["skip"]
				_, slow := b.options["slow"]
				if b.language == "console" && !skip && (!slow || *slowDocs) {
					updated = slices.Concat(updated[:b.first], checkConsole(t, b), updated[b.first+len(b.lines):])
				}
			}
			if *updateDocs && !slices.Equal(updated, page.lines) {
				if err := os.WriteFile(filepath.Join(repository, page.name), []byte(strings.Join(updated, "\n")), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func enterDocsDir(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", os.DirFS(filepath.Join(repository, "cmd/ogive/testdata/docs"))); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"examples", "hf"} {
		if err := os.Symlink(filepath.Join(repository, name), name); err != nil {
			t.Skip("cannot link to the models:", err)
		}
	}
}

// checkConsole runs the commands of a block, and returns its lines with their real output.
func checkConsole(t *testing.T, b block) (lines []string) {
	t.Helper()
	allowed, err := parseTolerance(b.options["within"])
	if err != nil {
		t.Fatalf("%v: %v", b, err)
	}
	for _, c := range b.commands() {
		shown, printed := trimBlankLines(c.output), allowed.excerpt(trimBlankLines(c.output), outputOf(t, c))
		switch {
		case slices.EqualFunc(shown, printed, allowed.sameLine):
			printed = shown
		case !*updateDocs:
			t.Errorf("%v: %s\nis shown to print\n%s\nbut prints\n%s", b, c.source[0], strings.Join(shown, "\n"), strings.Join(printed, "\n"))
		}
		lines = slices.Concat(lines, c.source, printed, c.output[len(shown):])
	}
	return lines
}

// outputOf runs a command, and returns the lines that a terminal would show.
func outputOf(t *testing.T, c command) []string {
	t.Helper()
	var out strings.Builder
	if args, ok := c.ogiveArgs(); ok {
		run(t.Context(), args, &out, &out)
	} else if words := c.words(); words[0] == "go" {
		process := exec.CommandContext(t.Context(), "go", words[1:]...)
		process.Dir, process.Stdout, process.Stderr = repository, &out, &out
		if err := process.Run(); err != nil {
			t.Fatalf("%s: %v\n%s", c.source[0], err, &out)
		}
	} else {
		t.Fatalf("%s: only ogive and go can run here: mark the block with skip", c.source[0])
	}
	// An error must be shown on purpose, and not be hidden by "...".
	if failure := errorLine.FindString(out.String()); failure != "" && !slices.ContainsFunc(c.output, errorLine.MatchString) {
		t.Fatalf("%s\n%s", c.source[0], failure)
	}
	return trimBlankLines(strings.Split(out.String(), "\n"))
}

var errorLine = regexp.MustCompile(`(?m)^ogive: .*`)

func trimBlankLines(lines []string) []string {
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func TestDocsUseRealFlags(t *testing.T) {
	for _, page := range readPages(t) {
		for _, b := range page.blocks {
			for _, c := range b.commands() {
				args, ok := c.ogiveArgs()
				if !ok || slices.ContainsFunc(c.output, errorLine.MatchString) {
					continue
				}
				root := rootCommand()
				root.InitDefaultHelpCmd()
				root.InitDefaultCompletionCmd()
				cmd, flags, err := root.Find(shieldNegatives(root, args))
				if err == nil {
					cmd.InitDefaultHelpFlag()
					cmd.InitDefaultVersionFlag()
					err = cmd.ParseFlags(flags)
				}
				if err != nil {
					t.Errorf("%v: %s: %v", b, c.source[0], err)
				}
			}
		}
	}
}

func TestDocsShowCompiledGo(t *testing.T) {
	withoutIndents := func(text string) string { return "\n" + strings.ReplaceAll(text, "\t", "") + "\n" }
	for _, page := range readPages(t) {
		for _, b := range page.blocks {
			path, hasSource := b.options["from"]
			if !hasSource {
				if b.language == "go" && page.name == "docs/tutorial.md" {
					t.Errorf("%v: the tutorial's Go needs from=PATH", b)
				}
				continue
			}
			source, err := os.ReadFile(filepath.Join(repository, path))
			if err != nil || !strings.Contains(withoutIndents(string(source)), withoutIndents(strings.Join(b.lines, "\n"))) {
				t.Errorf("%v: these lines do not stand in %s (%v)", b, path, err)
			}
		}
	}
}
