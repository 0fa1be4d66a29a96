package commands

import (
	"errors"
	"fmt"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/process"
)

// An input is a file to train on.
type input struct {
	label, file, flags string
	write              func(*process.Folder) error
	steps, batch       int // of a training in the comparison with PyTorch
}

func table(rows, columns int) input {
	file := fmt.Sprintf("%dx%d.csv", rows, columns)
	write := func(s *process.Folder) error { return s.WriteTable(file, rows, columns) }
	return input{fmt.Sprintf("a table of %d×%d", rows, columns), file, "--target y", write, 400, 32}
}

func images(count int) input {
	file := fmt.Sprint(count, ".npz")
	return input{fmt.Sprint(count, " images"), file, "--arch cnn", func(s *process.Folder) error { return s.WriteImages(file, count) }, 20, 32}
}

func text(size int) input {
	file := fmt.Sprint(size, ".txt")
	return input{fmt.Sprint(size, " bytes of text"), file, "--arch transformer-decoder", func(s *process.Folder) error { return s.WriteText(file, size) }, 20, 12}
}

// inputs are tiny, narrow, wide and tall tables, images and text.
var inputs = []input{table(100, 4), table(3000, 2), table(600, 1000), table(200_000, 8), images(1000), text(100_000)}

// inTwoRounds limits cases to two rounds, since each takes seconds.
func inTwoRounds(cases []measure.Case) []measure.Case {
	for i, c := range cases {
		cases[i].Run = func(rounds int) (map[string]measure.Result, error) { return c.Run(min(rounds, 2)) }
	}
	return cases
}

// compareSuite times two trainings of a fixed length, from the file to the test score, beside the same in PyTorch.
func compareSuite() measure.Suite {
	const seeds = 2
	var cases []measure.Case
	for _, in := range inputs {
		cases = append(cases, process.NewCase("compare on "+in.label, func(s *process.Folder) error {
			arguments := fmt.Sprintf("compare %s %s --activations gelu --lr 0.003 --seeds %d --steps %d --batch %d", in.file, in.flags, seeds, in.steps, in.batch)
			err := errors.Join(in.write(s), s.AddOgive("ogive", arguments+" -o report.html"))
			s.AddPython("PyTorch", "compare", in.file, fmt.Sprint(seeds), fmt.Sprint(in.steps), fmt.Sprint(in.batch))
			return err
		}))
	}
	time, memory := process.WallTime("ogive"), process.PeakMemory("ogive")
	whole, imported := process.WallTime("PyTorch"), process.SpanTime("PyTorch", "after imports")
	return commandSuite("compare, against a PyTorch script", inTwoRounds(cases),
		[]measure.Contender{time, whole, imported, memory, process.PeakMemory("PyTorch")},
		measure.NewRatio("speed-up", measure.Against(whole), time, measure.EachAtLeast(2)),
		measure.NewRatio("after imports", measure.Against(imported), time, measure.EachAtLeast(1)),
		measure.NewRatio("less memory", measure.Against(process.PeakMemory("PyTorch")), memory, measure.EachAtLeast(2)))
}

// searchSuite times small searches, whose networks are small too, so that all but the training shows.
func searchSuite() measure.Suite {
	var cases []measure.Case
	networks := map[string]string{"--target y": "--hidden 16 --steps 100", "--arch cnn": "--channels 4 --steps 8", "--arch transformer-decoder": "--layers 1 --width 16 --context 16 --steps 20"}
	for _, in := range inputs {
		cases = append(cases, process.NewCase("search on "+in.label, func(s *process.Folder) error {
			arguments := fmt.Sprintf("search %s %s %s --candidates 50 --lr 0.01 --seeds 2 -o report.html", in.file, in.flags, networks[in.flags])
			return errors.Join(in.write(s), s.AddOgive("ogive", arguments))
		}))
	}
	return commandSuite("A search of 50 formulas", inTwoRounds(cases), []measure.Contender{process.WallTime("ogive"), process.PeakMemory("ogive")})
}

// experimentGrowthCases grow each thing that compare and search take. The flags fix the defaults that fall as an input grows, which would hide its cost.
func experimentGrowthCases() []measure.Case {
	on := func(command string, of func(size int) input) func(*process.Folder, int) (string, error) {
		return func(s *process.Folder, size int) (string, error) {
			in := of(size)
			return fmt.Sprintln(command, in.file, in.flags), in.write(s)
		}
	}
	const compare = "compare --activations gelu --seeds 2 --lr 0.003 --epochs 1 --batch 32"
	const search = "search --hidden 16 --lr 0.01 --seeds 2 --batch 32 --steps 100 --candidates"
	return inTwoRounds([]measure.Case{
		growthCase("compare on %d columns", 300, on(compare, func(columns int) input { return table(500, columns) })),
		growthCase("compare on %d images", 300, on(compare, images)),
		growthCase("compare on %d bytes of text", 15_000, on(compare, text)),
		growthCase("search on %d rows", 10_000, on(search+" 50", func(rows int) input { return table(rows, 8) })),
		growthCase("search of %d formulas", 100, func(s *process.Folder, formulas int) (string, error) {
			in := table(500, 4)
			if formulas == 100 { // both sizes read the same file
				return fmt.Sprintln(search, formulas, in.file, in.flags), in.write(s)
			}
			return fmt.Sprintln(search, formulas, in.file, in.flags), nil
		}),
	})
}
