package peer

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// A launcher makes the command of a peer's worker. dir is a temporary folder with a copy of the scripts.
type launcher interface {
	command(p Peer, dir string) (*exec.Cmd, error)
}

// A goBuild is a way to build the module in gomlx. The zero value is a plain go build.
type goBuild struct{ toolchain, experiment string }

func (b goBuild) command(_ Peer, dir string) (*exec.Cmd, error) {
	program := filepath.Join(dir, "gomlx"+b.experiment)
	return exec.Command(program), b.build("bench/gomlx", program)
}

// build compiles a folder of the checkout that bench runs in.
func (b goBuild) build(folder, program string) error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/ogive-go/ogive").Output()
	if err != nil {
		return fmt.Errorf("building %s: run bench inside ogive's checkout: %w", folder, err)
	}
	cmd := exec.Command("go", "build", "-o", program)
	cmd.Dir, cmd.Stderr = filepath.Join(strings.TrimSpace(string(root)), folder), os.Stderr
	cmd.Env = append(os.Environ(), "GOEXPERIMENT="+b.experiment)
	if b.toolchain != "" {
		cmd.Env = append(cmd.Env, "GOTOOLCHAIN="+b.toolchain)
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("building %s: %w", folder, err)
	}
	return nil
}

// An environment is a set of conda-forge packages.
type environment struct {
	name     string
	packages []string
}

var (
	torchEnvironment = &environment{"torch", []string{"pytorch-cpu=2.14.1", "numpy", "mpmath"}}
	ortEnvironment   = &environment{"ort", []string{"onnxruntime=1.26.*=*cpu*", "onnx", "numpy"}}
	llvmEnvironment  = &environment{"llvm", []string{"llvm-tools=22"}}
	// The package time is GNU time, which reports the peak memory of a process. safetensors 0.7
	// is the latest that is built for the Python version of this PyTorch.
	commandsEnvironment = &environment{"commands", []string{"pytorch-cpu=2.14.1", "numpy", "safetensors=0.7", "time"}}
	// The latest transformers needs a later safetensors than that.
	transformersEnvironment = &environment{"transformers", []string{"pytorch-cpu=2.14.1", "transformers=5.9"}}
)

func (e *environment) command(p Peer, dir string) (*exec.Cmd, error) {
	python, err := e.python()
	line := ScriptCommand(python, dir, p.script, strconv.Itoa(p.threads))
	return exec.Command(line[0], line[1:]...), err
}

// ScriptCommand returns the command line that runs a script of bench/peers from its copy in dir.
func ScriptCommand(python, dir, script string, args ...string) []string {
	// -E and -s keep the user's own Python packages out.
	return append([]string{python, "-E", "-s", filepath.Join(dir, "peers", script)}, args...)
}

func (e *environment) python() (string, error) { return e.program("python") }

// program returns the path of one of the environment's programs, and installs the environment if need be.
func (e *environment) program(name string) (string, error) {
	if runtime.GOOS != "linux" {
		return "", errors.New("the peers run on Linux only")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "ogive-bench", e.name)
	program := filepath.Join(prefix, "bin", name)
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	log.Printf("installing %v in %s", e.packages, prefix)
	args := []string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	cmd := exec.Command("micromamba", append(args, e.packages...)...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("installing %s with micromamba: %w", prefix, err)
	}
	return program, nil
}

// Build compiles a main package of the checkout that bench runs in, with a plain go build.
func Build(folder, program string) error { return goBuild{}.build(folder, program) }

// LLVMMCA returns the path of LLVM's machine code analyser.
func LLVMMCA() (string, error) { return llvmEnvironment.program("llvm-mca") }

// TransformersPython returns the interpreter that has transformers.
func TransformersPython() (string, error) { return transformersEnvironment.python() }

// CommandsPython returns the interpreter for peers that run as whole processes. GNU time is in the same folder.
func CommandsPython() (string, error) { return commandsEnvironment.python() }
