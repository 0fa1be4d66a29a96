package conv

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// guarded returns a slice that ends where an unreadable page starts.
func guarded(t *testing.T, n int) []float32 {
	pages := testkit.Guarded[float32](t, n)
	return pages[len(pages)-n:]
}

// smallIntegers make every sum exact, in any order.
func smallIntegers(t *testing.T, rng *rand.Rand, n int) []float32 {
	s := guarded(t, n)
	for i := range s {
		s[i] = float32(rng.IntN(7) - 3)
	}
	return s
}

func unset(t *testing.T, n int) []float32 {
	s := guarded(t, n)
	for i := range s {
		s[i] = float32(math.NaN())
	}
	return s
}

// randomShape returns a window of up to 7×7 on an image that is as small as it can be, or a little larger.
func randomShape(rng *rand.Rand, mostPadding func(size int) int) Shape {
	s := Shape{Size: []int{1, 1, 2, 3, 3, 3, 4, 5, 6, 7}[rng.IntN(10)], Stride: []int{1, 1, 1, 2, 2, 3, 5}[rng.IntN(7)], Channels: randomChannels(rng)}
	s.Padding = rng.IntN(mostPadding(s.Size) + 1)
	least := max(s.Size-2*s.Padding, 1)
	s.Height, s.Width = least+rng.IntN(6), least+rng.IntN(max(14, 80/s.Channels))
	return s
}

func randomChannels(rng *rand.Rand) int {
	return []int{1, 2, 3, 5, 8, 16, 19, 32, 48, 70}[rng.IntN(10)]
}

// eachTap visits every pair of an output pixel and an input pixel in its window, in order.
func (s Shape) eachTap(images int, visit func(out, in, tap int)) {
	height, width := s.OutHeight(), s.OutWidth()
	for out := range images * height * width {
		for tap := range s.Size * s.Size {
			y, x := out/width%height*s.Stride-s.Padding+tap/s.Size, out%width*s.Stride-s.Padding+tap%s.Size
			if 0 <= y && y < s.Height && 0 <= x && x < s.Width {
				visit(out, (out/(width*height)*s.Height+y)*s.Width+x, tap)
			}
		}
	}
}

// terms returns the count of weights for one output channel.
func (l *Layer) terms() int { return l.Channels * l.Size * l.Size }

var randomCases = flag.Int("cases", 80, "how many random shapes to try")

func cases() int {
	if testing.Short() {
		return 12
	}
	return *randomCases
}

func expectEqual(t *testing.T, what string, got, want []float32) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return a == b || math.IsNaN(float64(a)) && math.IsNaN(float64(b)) }) {
		t.Errorf("%s is wrong", what)
	}
}

// roundToIntegers rounds the elements that are within 0.01 of an integer.
func roundToIntegers(all ...[]float32) {
	for _, s := range all {
		for i, v := range s {
			if whole := math.Round(float64(v)); math.Abs(whole-float64(v)) < 0.01 {
				s[i] = float32(whole)
			}
		}
	}
}

// specialLayers reach what small random ones do not. Their Shapes are height, width, channels, size, stride and padding.
func specialLayers() []Layer {
	layer := func(s Shape, outChannels int) Layer { return Layer{Shape: s, OutChannels: outChannels} }
	layers := []Layer{
		layer(Shape{3, 300, 2, 3, 1, 1}, 17),      // a line of several blocks
		layer(Shape{9, 7, 14, 5, 1, 2}, 16),       // lines that leave out their padding, in several chunks
		layer(Shape{1, 1, 3, 2, 20000, 20000}, 5), // nearly all padding
		layer(Shape{12, 12, 17, 6, 6, 0}, 9),      // phases with few of the taps
	}
	if testing.Short() {
		return layers
	}
	return append(layers,
		layer(Shape{3, 4, 90, 3, 1, 1}, 83),                                         // large weights, by Winograd's method
		layer(Shape{2, 3, 300, 1, 1, 0}, 450),                                       // and without it, in several sets of panels
		layer(Shape{41, 70, 16, 3, 1, 1}, 16), layer(Shape{70, 66, 17, 2, 2, 0}, 3), // several bands
		layer(Shape{5, 270, 10, 3, 1, 1}, 11), // a strip of several blocks
		layer(Shape{9, 8, 130, 3, 1, 1}, 120)) // strips in several sets of panels
}

func TestConvolutionMatchesItsDefinition(t *testing.T) {
	rng, layers := rand.New(rand.NewPCG(1, 0)), specialLayers()
	for i := range cases() / 5 { // by Winograd's method
		s := Shape{Height: 5 + i%11, Width: 14 + i%3, Channels: []int{16, 22, 33}[i%3], Size: 3, Stride: 1, Padding: (i + 1) % 4}
		layers = append(layers, Layer{Shape: s, OutChannels: []int{32, 13, 48, 70, 16}[i%5]})
	}
	for range cases() {
		layers = append(layers, Layer{Shape: randomShape(rng, func(size int) int { return size }), OutChannels: randomChannels(rng)})
	}
	for _, l := range layers {
		images := 1 + rng.IntN(3)
		x, dy := smallIntegers(t, rng, images*l.imageSize()), smallIntegers(t, rng, images*l.OutHeight()*l.OutWidth()*l.OutChannels)
		l.Weight, l.Bias = smallIntegers(t, rng, l.OutChannels*l.terms()), smallIntegers(t, rng, l.OutChannels)
		wantY, wantDx, wantDweight, wantDbias := slices.Repeat(l.Bias, len(dy)/len(l.Bias)), make([]float32, len(x)), slices.Clone(l.Weight), slices.Clone(l.Bias)
		l.eachTap(images, func(out, in, tap int) {
			for o := range l.OutChannels {
				for c := range l.Channels {
					i, j, w := in*l.Channels+c, out*l.OutChannels+o, (o*l.Channels+c)*l.Size*l.Size+tap
					wantY[j] += x[i] * l.Weight[w]
					wantDx[i] += dy[j] * l.Weight[w]
					wantDweight[w] += dy[j] * x[i]
				}
			}
		})
		for j, g := range dy {
			wantDbias[j%l.OutChannels] += g
		}
		testkit.ForEachISA(t, func(t *testing.T) {
			y, dx, dweight, dbias := unset(t, len(dy)), unset(t, len(x)), slices.Clone(l.Weight), slices.Clone(l.Bias)
			l.Forward(y, x)
			name, alone := fmt.Sprintf("%+v to %d: ", l.Shape, l.OutChannels), unset(t, len(y)/images)
			l.ForwardPacked(alone, x[len(x)-l.imageSize():], l.Pack())
			expectEqual(t, name+"the last image alone, with packed weights,", alone, y[len(y)-len(alone):])
			l.InputGradient(dx, dy)
			l.AddGradients(dweight, dbias, dy, x)
			if l.Size == 3 && l.Stride == 1 { // Winograd's method divides by 6
				roundToIntegers(y, dx, dweight)
			}
			expectEqual(t, name+"y", y, wantY)
			expectEqual(t, name+"dx", dx, wantDx)
			expectEqual(t, name+"dweight", dweight, wantDweight)
			expectEqual(t, name+"dbias", dbias, wantDbias)
		})
	}
}

func TestMaxPoolMatchesItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for i := range cases() {
		const images = 2
		p := Pool{randomShape(rng, func(size int) int { return size / 2 }), true}
		if i%8 == 1 {
			p.Height += 4000 / (p.Width * p.Channels) * 5 // several bands
		}
		if i%4 == 0 {
			p.Size, p.Stride, p.Padding, p.Height, p.Width = 2, 2, 0, 2*p.Height, 2*p.Width
		}
		x, dy := smallIntegers(t, rng, images*p.imageSize()), smallIntegers(t, rng, images*p.OutHeight()*p.OutWidth()*p.Channels)
		for i, v := range x {
			if v < 0 {
				x[i] = float32(math.Inf(-1))
			}
		}
		x[rng.IntN(len(x))] = float32(math.NaN())
		wantY, wantDx, winners := make([]float32, len(dy)), make([]float32, len(x)), slices.Repeat([]int{-1}, len(dy))
		p.eachTap(images, func(out, in, _ int) {
			for c := range p.Channels {
				if i, j := in*p.Channels+c, out*p.Channels+c; winners[j] < 0 || x[i] > wantY[j] || math.IsNaN(float64(x[i])) {
					wantY[j], winners[j] = x[i], i
				}
			}
		})
		for j, i := range winners {
			wantDx[i] += dy[j]
		}
		checkPool(t, p, x, dy, wantY, wantDx)
	}
}

func TestAvgPoolMatchesItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for range cases() {
		const images = 2
		p := Pool{Shape: randomShape(rng, func(size int) int { return size / 2 })}
		x, dy := smallIntegers(t, rng, images*p.imageSize()), smallIntegers(t, rng, images*p.OutHeight()*p.OutWidth()*p.Channels)
		wantY, wantDx := make([]float32, len(dy)), make([]float32, len(x))
		p.eachTap(images, func(out, in, _ int) {
			for c := range p.Channels {
				wantY[out*p.Channels+c] += x[in*p.Channels+c]
				wantDx[in*p.Channels+c] += dy[out*p.Channels+c]
			}
		})
		checkPool(t, p, x, dy, scaled(wantY, p.Size*p.Size), scaled(wantDx, p.Size*p.Size))
	}
}

// scaled turns sums of count terms into means.
func scaled(sums []float32, count int) []float32 {
	for i := range sums {
		sums[i] *= 1 / float32(count)
	}
	return sums
}

func TestMeanOfPixelsMatchesItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	for range cases() / 2 {
		const images = 2
		channels, pixels := randomChannels(rng), 1+rng.IntN(1<<rng.IntN(12))
		x, want := smallIntegers(t, rng, images*pixels*channels), make([]float32, images*channels)
		for i, v := range x {
			want[i/(pixels*channels)*channels+i%channels] += v
		}
		scaled(want, pixels)
		testkit.ForEachISA(t, func(t *testing.T) {
			got := unset(t, len(want))
			MeanOfPixels(got, x, channels, pixels)
			expectEqual(t, fmt.Sprint(pixels, " pixels of ", channels), got, want)
		})
	}
}

func checkPool(t *testing.T, p Pool, x, dy, wantY, wantDx []float32) {
	testkit.ForEachISA(t, func(t *testing.T) {
		y, dx := unset(t, len(dy)), unset(t, len(x))
		p.Forward(y, nil, x)
		expectEqual(t, fmt.Sprintf("%+v: y", p), y, wantY)
		var winners []float32
		if p.Max {
			y, winners = unset(t, len(dy)), unset(t, len(dy))
			p.Forward(y, winners, x)
		}
		p.Backward(dx, dy, winners)
		expectEqual(t, fmt.Sprintf("%+v: y", p), y, wantY)
		expectEqual(t, fmt.Sprintf("%+v: dx", p), dx, wantDx)
	})
}

func TestBitsDoNotDependOnThreads(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	normal := func(n int) []float32 {
		s := make([]float32, n)
		for i := range s {
			s[i] = float32(rng.NormFloat64())
		}
		return s
	}
	for _, l := range []Layer{
		{Shape: Shape{15, 14, 40, 3, 1, 1}, OutChannels: 70}, {Shape: Shape{7, 7, 100, 3, 1, 1}, OutChannels: 90},
		{Shape: Shape{20, 21, 30, 5, 2, 2}, OutChannels: 101}, {Shape: Shape{40, 41, 6, 5, 1, 2}, OutChannels: 3},
	} {
		l.Weight = normal(l.OutChannels * l.terms())
		for _, images := range []int{1, 3} {
			x, dy := normal(images*l.imageSize()), normal(images*l.OutHeight()*l.OutWidth()*l.OutChannels)
			results := func(threads int) []float32 {
				defer parallel.SetLimit(parallel.SetLimit(threads))
				y, dx, dweight, dbias := make([]float32, len(dy)), make([]float32, len(x)), make([]float32, len(l.Weight)), make([]float32, l.OutChannels)
				l.Forward(y, x)
				l.InputGradient(dx, dy)
				l.AddGradients(dweight, dbias, dy, x)
				return slices.Concat(y, dx, dweight, dbias)
			}
			expectEqual(t, fmt.Sprintf("%+v in a batch of %d", l.Shape, images), results(0), results(1))
		}
	}
}
