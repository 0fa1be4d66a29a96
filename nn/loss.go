package nn

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// IgnoreClass, as a row's class, leaves that row out of [CrossEntropy]. It is PyTorch's ignore_index.
const IgnoreClass = -100

// CrossEntropy is torch.nn.functional.cross_entropy. It returns the mean over the rows of
// −log softmax(logits)[class], where logits has a row for each of classes. It sets dlogits,
// which may be nil or be logits, to the gradient of that mean.
func CrossEntropy(dlogits, logits []float32, classes []int) float64 {
	width := max(len(logits)/max(len(classes), 1), 1)
	if len(logits) != width*len(classes) {
		panic(fmt.Sprintf("ogive: %d logits do not make %d rows", len(logits), len(classes)))
	}
	counted := 0
	for row, class := range classes {
		if class == IgnoreClass {
			continue
		}
		if class < 0 || class >= width {
			panic(fmt.Sprintf("ogive: row %d has class %d, but there are logits for classes 0 to %d", row, class, width-1))
		}
		counted++
	}
	return meanLoss(lossJob{dx: dlogits, x: logits, classes: classes, width: width, tile: crossEntropyTile}, counted)
}

// BinaryCrossEntropy is torch.nn.functional.binary_cross_entropy_with_logits. It returns the mean
// over the elements of −t·log σ(x) − (1 − t)·log σ(−x), for logits x and targets t between 0 and 1.
// It sets dlogits, which may be nil or be logits, to the gradient of that mean.
func BinaryCrossEntropy(dlogits, logits, targets []float32) float64 {
	checkTargets(dlogits, logits, targets)
	if i := slices.IndexFunc(targets, func(t float32) bool { return t < 0 || t > 1 }); i >= 0 {
		panic(fmt.Sprintf("ogive: targets must be between 0 and 1, but target %d is %g", i, targets[i]))
	}
	return meanLoss(lossJob{dx: dlogits, x: logits, targets: targets, width: 1, tile: binaryCrossEntropyTile}, len(logits))
}

// MeanSquaredError is torch.nn.functional.mse_loss. It returns the mean over the elements of
// (y − target)², and sets dy, which may be nil or be y, to the gradient of that mean.
func MeanSquaredError(dy, y, targets []float32) float64 {
	checkTargets(dy, y, targets)
	return meanLoss(lossJob{dx: dy, x: y, targets: targets, width: 1, tile: squaredErrorTile}, len(y))
}

func checkTargets(dx, x, targets []float32) {
	if len(targets) != len(x) {
		panic(fmt.Sprintf("ogive: %d targets for %d outputs", len(targets), len(x)))
	}
	memory.CheckOutput(memory.ExtentOf(dx), memory.ExtentOf(targets))
}

// A lossJob has a task for each tile of rows. A task sees only its own part of the slices.
type lossJob struct {
	dx, x, targets []float32
	classes        []int
	width          int
	// tile returns the sum of the losses, and sets dx unless it is nil. buffer is as long as x.
	tile func(j lossJob, buffer []float32) float64

	scale    float32 // of the gradient
	tileRows int
	sums     []float64 // of each tile
}

// meanLoss runs j, whose loss has the given number of terms. With none it is NaN, as in PyTorch.
func meanLoss(j lossJob, terms int) float64 {
	if j.dx != nil {
		sameRows(j.dx, j.x, j.width)
	}
	const tileSize = 2048
	j.scale, j.tileRows = float32(1/float64(terms)), max(tileSize/j.width, 1)
	scratch := memory.Borrow()
	defer scratch.Release()
	j.sums = memory.Take[float64](scratch, (len(j.x)/j.width+j.tileRows-1)/j.tileRows)
	parallel.Do(j, len(j.sums), time.Duration(len(j.x)/2))
	var total float64
	for _, sum := range j.sums {
		total += sum
	}
	return total / float64(terms)
}

func (j lossJob) Run(task int) {
	size := j.tileRows * j.width
	j.dx, j.x, j.targets = tileOf(j.dx, task, size), tileOf(j.x, task, size), tileOf(j.targets, task, size)
	j.classes = tileOf(j.classes, task, j.tileRows)
	scratch := memory.Borrow()
	j.sums[task] = j.tile(j, memory.Take[float32](scratch, len(j.x)))
	scratch.Release()
}

// tileOf returns tile i of s, or nil if s is nil.
func tileOf[T any](s []T, i, size int) []T { return s[min(i*size, len(s)):min((i+1)*size, len(s))] }

func crossEntropyTile(j lossJob, probabilities []float32) (sum float64) {
	ogive.Softmax(probabilities, j.x, []int{len(j.classes), j.width}, 1)
	for row, class := range j.classes {
		logits, p := tileOf(j.x, row, j.width), tileOf(probabilities, row, j.width)
		if class == IgnoreClass {
			clear(p)
			continue
		}
		if p[class] > 1e-30 {
			sum -= math.Log(float64(p[class]))
		} else {
			// The probability may have underflowed, but its ratio to the largest is exp of a difference of logits.
			sum += float64(slices.Max(logits)) - float64(logits[class]) - math.Log(float64(slices.Max(p)))
		}
		p[class]--
	}
	if j.dx != nil {
		engine.Affine(j.dx, probabilities, min(j.scale, 1), 0) // the scale is infinite if every row is ignored
	}
	return sum
}

func binaryCrossEntropyTile(j lossJob, buffer []float32) float64 {
	if j.dx == nil {
		j.dx = buffer
	}
	return engine.BinaryCrossEntropy(j.dx, j.x, j.targets, j.scale)
}

func squaredErrorTile(j lossJob, differences []float32) float64 {
	engine.Combine(differences, j.x, j.targets, 1, -1)
	if j.dx != nil {
		engine.Affine(j.dx, differences, 2*j.scale, 0)
	}
	return engine.SumOfSquares(differences)
}
