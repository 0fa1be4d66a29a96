package dataset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// The test images have 6×5 pixels and 3 channels.
const imageCount, imageLen = 24, 6 * 5 * 3

func pixel(n, y, x, c int) int { return (n*37+y*11+x*5)%60 + 80*c }

func channelsLastPixel(i int) int { return pixel(i/imageLen, i/15%6, i/3%5, i%3) }

func halves(i int) int { return i / (imageCount / 2) }

func parseImages(t *testing.T, file string, opt Options) (*Data, error) {
	t.Helper()
	return readImageArchive(t.Context(), "images", io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))), opt)
}

func TestEveryLayoutOfAnArchiveGivesTheSameImages(t *testing.T) {
	const all = imageCount * imageLen
	want, y := filled[float32](all, channelsLastPixel), array("<i8", "24,", filled[int64](imageCount, halves))
	for name, x := range map[string][]byte{
		"last":    array("|u1", "24,6,5,3", filled[uint8](all, channelsLastPixel)),
		"first":   array("<f4", "24,3,6,5", filled[float32](all, func(i int) int { return pixel(i/imageLen, i/5%6, i%5, i/30%3) })),
		"Fortran": array(">f8", "24,6,5,3F", filled[float64](all, func(i int) int { return pixel(i%24, i/24%6, i/144%5, i/720) })),
	} {
		data, err := parseImages(t, archiveOf("x_train y_train x_test y_test", x, y, x, y), Options{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if *data.Image != (ImageShape{6, 5, 3}) || !slices.Equal(data.X, want) || !slices.Equal(data.Test.X, want) || data.TestCopies != imageCount {
			t.Errorf("%s: read as %v, with %d test copies", name, data.Image, data.TestCopies)
		}
	}
}

func TestTheDigitsAreWholeImages(t *testing.T) {
	data, err := DigitImages(t.Context(), Options{})
	if err != nil || len(data.X) != data.Rows()*data.Image.Len() || data.Missing > 0 || !slices.Equal(data.X[:11], []float32{0, 0, 5, 13, 9, 1, 0, 0, 0, 0, 13}) {
		t.Errorf("the digits are not read pixel for pixel: %v", err)
	}
}

func TestImageShapes(t *testing.T) {
	for _, test := range []struct {
		dims         []int64
		layout, want string
	}{
		{[]int64{9, 28, 20}, "", "28×20 pixels with 1 channel"},
		{[]int64{9, 13, 64, 64}, "", "64×64 pixels with 13 channels"},
		{[]int64{9, 4, 4, 3}, "", "4×4 pixels with 3 channels"},
		{[]int64{9, 8, 8, 8}, "", "pass --layout"},
		{[]int64{9, 8, 9, 10}, channelsFirst, "9×10 pixels with 8 channels"},
		{[]int64{9, 784}, "", "reshape it"},
	} {
		if s, _, err := imageShapeOf(test.dims, test.layout); !strings.Contains(fmt.Sprint(s, err), test.want) {
			t.Errorf("%+v: got %v, %v", test, s, err)
		}
	}
}

func TestLabelsStayWithTheirImages(t *testing.T) {
	// There are too many labels for a table to take them for classes, and image 0 is alone in its class.
	const count = 201
	x := filled[float32](count*4, func(i int) int { return i / 4 })
	y := array("<i4", "201,", filled[int32](count, func(i int) int { return (i + 1) / 2 }))
	data, err := parseImages(t, npz(array("<f4", "201,2,2", x), y), Options{})
	if err != nil || data.Task != Classification || data.Rows() != count-1 {
		t.Fatalf("got %+v, %v", data, err)
	}
	for row, class := range data.Y {
		if got, want := data.Target.Categories[int(class)], fmt.Sprint((int(data.X[4*row])+1)/2); got != want {
			t.Fatalf("image %g has the label %s, not %s", data.X[4*row], got, want)
		}
	}
	x[4*7+1] = nan
	if _, err := parseImages(t, npz(array("<f4", "201,2,2", x), y), Options{}); !strings.Contains(fmt.Sprint(err), "X[7] holds NaN") {
		t.Errorf("got %v", err)
	}
}

func TestImagesAreStandardisedByChannel(t *testing.T) {
	data := &Data{Image: &ImageShape{6, 5, 3}, Table: Table{X: filled[float32](imageCount*imageLen, channelsLastPixel), Y: make([]float32, imageCount)}}
	data.X[len(data.X)-1] = 1e6 // in an image that does not train
	train := everyRow(&data.Table)[:imageCount-1]
	x := make([]float32, len(train)*imageLen)
	data.Fit(train).Encode(x, make([]float32, len(train)), &data.Table, train)
	var channels [3]moments
	for i, value := range x {
		channels[i%3].add(value)
	}
	for c, m := range channels {
		if math.Abs(m.mean()) > 1e-5 || math.Abs(m.variance()-1) > 1e-5 {
			t.Errorf("channel %d has the mean %g and the variance %g", c, m.mean(), m.variance())
		}
	}
}

func pngOf(t testing.TB, width, height int, at func(x, y int) color.Color) []byte {
	t.Helper()
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		picture.Set(i%width, i/width, at(i%width, i/width))
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// writeFolder writes the test images, with all channels equal if gray is set.
func writeFolder(t *testing.T, folder string, gray bool) {
	t.Helper()
	for n := range imageCount {
		writeFile(t, filepath.Join(folder, []string{"cat", "dog"}[halves(n)], fmt.Sprintf("%02d.PNG", n)), pngOf(t, 5, 6, func(x, y int) color.Color {
			if gray {
				return color.Gray{uint8(pixel(n, y, x, 0))}
			}
			return color.RGBA{uint8(pixel(n, y, x, 0)), uint8(pixel(n, y, x, 1)), uint8(pixel(n, y, x, 2)), 255}
		}))
	}
}

func loadFolder(t *testing.T, folder string, opt Options) *Data {
	t.Helper()
	data, err := LoadImages(t.Context(), folder, opt)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAFolderAsPeopleSaveIt(t *testing.T) {
	folder := t.TempDir()
	writeFolder(t, filepath.Join(folder, "train"), false)
	writeFolder(t, filepath.Join(folder, "val"), false)
	for _, litter := range []string{"README.txt", ".DS_Store", "cat/._00.png", "cat/Thumbs.db", "__MACOSX/cat/00.png", "dog/.ipynb_checkpoints/a.png"} {
		writeFile(t, filepath.Join(folder, "train", litter), []byte("litter"))
	}
	data, want := loadFolder(t, folder, Options{}), filled[float32](imageCount*imageLen, channelsLastPixel)
	if !slices.Equal(data.X, want) || !slices.Equal(data.Test.X, want) || !slices.Equal(data.Y, filled[float32](imageCount, halves)) ||
		!slices.Equal(data.Target.Categories, []string{"cat", "dog"}) {
		t.Errorf("read %d images of %v, in the classes %q", data.Rows(), data.Image, data.Target.Categories)
	}
	wantNote(t, data, "2 files, not being PNG or JPEG")
}

func TestPicturesOfOtherKindsAndSizes(t *testing.T) {
	folder := t.TempDir()
	writeFolder(t, folder, true)
	large := image.NewGray(image.Rect(0, 0, 50, 40))
	large.Pix = bytes.Repeat([]byte{200}, len(large.Pix))
	var file bytes.Buffer
	if err := jpeg.Encode(&file, large, nil); err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(folder, "dog/x/large.jpeg"), file.Bytes())
	writeFile(t, filepath.Join(folder, "dog/y.png"), pngOf(t, 5, 6, func(_, _ int) color.Color { return color.Transparent }))
	data := loadFolder(t, folder, Options{})
	if *data.Image != (ImageShape{6, 5, 1}) || math.Abs(float64(data.row(imageCount)[7])-200) > 1 || data.row(imageCount + 1)[7] != 128 {
		t.Errorf("read as %v: %v and %v", data.Image, data.row(imageCount), data.row(imageCount+1))
	}
	if got := loadFolder(t, folder, Options{Size: 3}).Image; *got != (ImageShape{3, 2, 1}) {
		t.Errorf("shrunk to %v", got)
	}
}

func TestAnUnreadableImageIsNamed(t *testing.T) {
	whole := pngOf(t, 5, 6, func(x, _ int) color.Color { return color.Gray{uint8(x)} })
	for want, content := range map[string][]byte{
		"neither PNG nor JPEG": nil,
		"png: ":                whole[:len(whole)-20],
		"the limit is":         []byte("\xff\xd8\xff\xe0\x00\x07JFIF\x00\xff\xc0\x00\x0b\x08\xff\xff\xff\xff\x01\x01\x11\x00"),
	} {
		folder := t.TempDir()
		writeFolder(t, folder, true)
		writeFile(t, filepath.Join(folder, "cat", "bad.png"), content)
		if _, err := LoadImages(t.Context(), folder, Options{}); !strings.Contains(fmt.Sprint(err), "bad.png") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzImageArchive(f *testing.F) {
	y := array("<i8", "24,", filled[int64](imageCount, halves))
	f.Add(array("|u1", "24,3,2,2", filled[uint8](imageCount*12, channelsLastPixel)), y)
	f.Add(array("<f4", "24,2,3F", filled[float32](imageCount*6, channelsLastPixel)), y)
	f.Fuzz(func(t *testing.T, x, y []byte) {
		data, err := parseImages(t, npz(x, y), Options{})
		if err == nil && (len(data.X) != data.Rows()*data.Image.Len() || slices.ContainsFunc(data.X, isNaN) || len(data.Notes()) == 0) {
			t.Errorf("%d values for %d images of %v", len(data.X), data.Rows(), data.Image)
		}
	})
}

// withPNGChecksums corrects the checksums of a PNG file's chunks, which would stop nearly every mutation.
func withPNGChecksums(file []byte) []byte {
	file = slices.Clone(file)
	for rest, isPNG := bytes.CutPrefix(file, []byte("\x89PNG\r\n\x1a\n")); isPNG && len(rest) >= 12; {
		end := 8 + int(min(binary.BigEndian.Uint32(rest), uint32(len(rest)-12)))
		binary.BigEndian.PutUint32(rest[end:], crc32.ChecksumIEEE(rest[4:end]))
		rest = rest[end+4:]
	}
	return file
}

func FuzzPicture(f *testing.F) {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 19, 4)), nil); err != nil {
		f.Fatal(err)
	}
	f.Add(file.Bytes())
	f.Add(pngOf(f, 2, 3, func(x, y int) color.Color { return color.NRGBA{255, uint8(x), uint8(y), 100} }))
	f.Fuzz(func(t *testing.T, content []byte) {
		content = withPNGChecksums(content)
		var p picture
		if p.decodeHeader(bytes.NewReader(content)) != nil || p.size.X*p.size.Y > 1<<16 { // a larger one would only slow the fuzzer
			return
		}
		shape := chooseShape([]picture{p}, 2)
		values := make([]float32, shape.Len())
		if decodePixels(values, shape, bytes.NewReader(content)) == nil && (slices.Min(values) < 0 || slices.Max(values) > 255) {
			t.Errorf("got %v", values)
		}
	})
}

func TestLargePicturesShrinkToTheirMeansInLittleMemory(t *testing.T) {
	// The top half has stripes of black and white, and the bottom half is red.
	draw := func(height int) func(x, y int) color.Color {
		return func(_, y int) color.Color {
			if y >= height/2 {
				return color.RGBA{200, 0, 0, 255}
			}
			return color.Gray{Y: uint8(255 * (y % 2))}
		}
	}
	square, err := png.Decode(bytes.NewReader(pngOf(t, 320, 640, draw(640))))
	var photo bytes.Buffer
	if err := errors.Join(err, jpeg.Encode(&photo, square, &jpeg.Options{Quality: 95})); err != nil {
		t.Fatal(err)
	}
	shape := ImageShape{Height: 8, Width: 64, Channels: 3}
	for _, file := range [][]byte{photo.Bytes(), pngOf(t, 1, 64_000, draw(64_000))} {
		values := make([]float32, shape.Len())
		testkit.Bounded(t, 4<<20, func() { err = decodePixels(values, shape, bytes.NewReader(file)) })
		got := slices.Concat(values[:3], values[len(values)-3:])
		if err != nil || !slices.EqualFunc(got, []float32{127.5, 127.5, 127.5, 200, 0, 0}, func(a, b float32) bool { return max(a-b, b-a) < 2 }) {
			t.Errorf("the first and the last pixel are %v: %v", got, err)
		}
	}
}
