// Texts runs a model on texts of the given lengths, one at a time, for the suite model-memory. It
// links nothing but what a user's program would, since a process's code counts towards its memory.
//
// Usage:
//
//	texts DIR THREADS LENGTH...
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/hf"
)

func main() {
	if len(os.Args) < 4 {
		log.Fatal("usage: texts DIR THREADS LENGTH...")
	}
	var numbers []int
	for _, arg := range os.Args[2:] {
		n, err := strconv.Atoi(arg)
		check(err)
		numbers = append(numbers, n)
	}
	runtime.GOMAXPROCS(numbers[0])
	runTexts(os.Args[1], numbers[1:])
	fmt.Println("{}") // it has no spans to report
}

// runTexts encodes each text or, with a decoder, takes it as a prompt.
func runTexts(dir string, lengths []int) {
	model, err := hf.Load(dir)
	check(err)
	ids := make([]int, slices.Max(lengths))
	if !model.CanDecode() {
		hidden := make([]float32, len(ids)*model.Dim())
		for _, length := range lengths {
			check(model.Encode(hidden[:length*model.Dim()], ids[:length]))
		}
		return
	}
	decoder, err := model.NewDecoder()
	check(err)
	logits := make([]float32, model.Vocabulary())
	for _, length := range lengths {
		decoder.Reset()
		check(decoder.Next(logits, ids[:length]...))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
