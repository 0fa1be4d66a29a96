package oracle

import (
	"math"
	"testing"
)

func TestRowAndSumBounds(t *testing.T) {
	type row = []float64
	softmax := func(x ...float64) func(row) error { return NewRow(Float32, x).JudgeSoftmax }
	logSoftmax := func(f Format, x ...float64) func(row) error { return NewRow(f, x).JudgeLogSoftmax }
	const ulp, eps = 0x1p-24, 0x1p-23 // of ½ and of 1
	nan, ln2 := math.NaN(), math.Ln2

	for _, c := range []struct {
		what         string
		judge        func(got row) error
		right, wrong row
	}{
		{"8 + ln n", softmax(3, 3), row{0.5, 0.5 + 8*ulp}, row{0.5, 0.5 + 9*ulp}},
		{"|x − max|", softmax(0, -50), row{1, math.Exp(-50) + 58*0x1p-96}, row{1, math.Exp(-50) + 59*0x1p-96}},
		{"at most 1", softmax(7), row{1}, row{1 + eps}},
		{"no subnormals", softmax(0, -90), row{1, 0}, row{1, math.Exp(-90)}},
		{"a mask", softmax(0, -inf), row{1, 0}, row{1, 0x1p-126 + 0x1p-127}},
		{"a mask is not the smallest normal", softmax(0, -1e30), row{1, 0}, row{1, 0x1p-126}},
		{"a NaN", softmax(-inf, nan), row{nan, nan}, row{0, nan}},
		{"+Inf", softmax(inf, 0), row{nan, nan}, row{1, 0}},
		{"all masked", softmax(-inf, -inf), row{nan, nan}, row{0.5, 0.5}},
		{"a stray NaN", softmax(0, -inf), row{1, 0}, row{1, nan}},
		{"the top logarithm", logSoftmax(Float32, 17, 0), row{-4.13994e-8, -17}, row{-4.1401e-8, -17}},
		{"a masked logarithm", logSoftmax(Float32, 0, -inf), row{0, -inf}, row{0, -math.MaxFloat32}},
		{"a float64 logarithm", logSoftmax(Float64, 1, 1), row{-ln2, -ln2}, row{-ln2, -ln2 + 1e-14}},
		{
			"a dot product", func(got row) error { return JudgeDot(Float32, got[0], row{1, 1}, row{1, -1}) },
			row{31 * eps}, row{33 * eps},
		},
		{
			"a NaN sum", func(got row) error { return JudgeDot(Float32, got[0], row{2}, row{3}) },
			row{6}, row{nan},
		},
		{
			"softmax backward", func(dx row) error { return JudgeSoftmaxBackward(Float32, dx, row{4, 0}, row{0.5, 0.5}) },
			row{1 + 47*eps, -1}, row{1, -1 + 17*eps},
		},
		{
			"log-softmax backward", func(dx row) error { return JudgeLogSoftmaxBackward(Float32, dx, row{4, 0}, row{-ln2, -ln2}) },
			row{2 + 94*eps, -2}, row{2, -2 + 33*eps},
		},
	} {
		if err := c.judge(c.right); err != nil {
			t.Errorf("%s: a right row was rejected: %v", c.what, err)
		}
		if c.judge(c.wrong) == nil {
			t.Errorf("%s: %v was accepted", c.what, c.wrong)
		}
	}
}
