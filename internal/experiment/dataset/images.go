package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/render/console"
)

// The limits on images. All of a data set's values together are limited by [MaxCells].
const (
	MaxImageValues = 1 << 20 // height × width × channels, once it has been read
	MaxSide        = 512     // of Options.Size
	// DefaultSide is the length to which the longer side of a larger picture in a folder is shrunk.
	DefaultSide = 64
	// MaxFilePixels limits a PNG or JPEG file, which is decoded whole before it is shrunk.
	MaxFilePixels = 64_000_000
)

// ChannelOrders are the values of Options.Layout.
var ChannelOrders = []string{channelsFirst, channelsLast}

const channelsFirst, channelsLast = "channels-first", "channels-last"

// An ImageShape describes rows that are images. Their values go by row of pixels, then by pixel, then by channel.
type ImageShape struct {
	Height   int `json:"height"`
	Width    int `json:"width"`
	Channels int `json:"channels"`
}

// Len returns the number of values in an image.
func (s ImageShape) Len() int { return s.Height * s.Width * s.Channels }

func (s ImageShape) String() string {
	return fmt.Sprintf("%d×%d pixels with %s", s.Height, s.Width, console.Plural(s.Channels, "channel"))
}

// IsFolder reports whether path names a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// DigitImages is [Digits] with each row as an image.
func DigitImages(ctx context.Context, opt Options) (*Data, error) {
	if err := opt.CheckUsedOnly("the built-in digits"); err != nil {
		return nil, err
	}
	data, err := Digits(ctx, opt)
	if err != nil {
		return nil, err
	}
	data.Image, data.Features = &ImageShape{8, 8, 1}, nil
	return data, nil
}

// LoadImages reads a .npz file of images, or a folder with a subfolder of PNG or JPEG files for each class.
func LoadImages(ctx context.Context, path string, opt Options) (data *Data, err error) {
	if IsFolder(path) {
		if err := opt.CheckUsedOnly("a folder of images", "test", "size"); err != nil {
			return nil, err
		}
		return readFolder(ctx, path, opt)
	}
	err = withFile(path, func(file *io.SectionReader) error {
		data, err = readImageArchive(ctx, path, file, opt)
		return err
	})
	return data, err
}

// readImageArchive reads the labels as a table whose one feature is the image's number, and so
// treats them as any table's. [archive.readPixels] then replaces each number with its image.
func readImageArchive(ctx context.Context, name string, file *io.SectionReader, opt Options) (*Data, error) {
	if err := opt.CheckUsedOnly("an archive of images", "target", "task", "test", "group", "layout"); err != nil {
		return nil, err
	}
	opt.images = true
	return read(ctx, name, file, opt)
}

var errNotImages = errors.New("images come as a .npz file with the arrays x and y, or as a folder with a subfolder for each class; a table takes --arch mlp")

func checkImageSize(count, values int64) error {
	switch {
	case values > MaxImageValues:
		return fmt.Errorf("an image has %d values, and the limit is %d", values, MaxImageValues)
	case count > MaxRows || count*values > MaxCells:
		return fmt.Errorf("%d images of %d values each are past the limit of %d images or %d values in all", count, values, MaxRows, MaxCells)
	}
	return nil
}

// imageShapeOf returns the shape of the images in an array, and whether their channels come first.
func imageShapeOf(dims []int64, layout string) (s ImageShape, first bool, err error) {
	const mostColors = 4
	if len(dims) == 3 {
		return ImageShape{int(dims[1]), int(dims[2]), 1}, false, nil
	}
	if len(dims) != 4 {
		return s, false, fmt.Errorf("x has shape %v, but images have the axes (count, height, width), with or without one for channels: "+
			"reshape it, or use --arch mlp", dims)
	}
	a, b, c := int(dims[1]), int(dims[2]), int(dims[3])
	switch {
	case layout != "":
		first = layout == channelsFirst
	case (a <= mostColors) != (c <= mostColors):
		first = a <= mostColors
	case (a == b) != (b == c): // the images are square
		first = b == c
	default:
		return s, false, fmt.Errorf("x has shape %v, which does not show where its channels are: pass --layout %s or %s", dims, channelsFirst, channelsLast)
	}
	if first {
		return ImageShape{b, c, a}, true, nil
	}
	return ImageShape{a, b, c}, false, nil
}

// readPixels replaces the numbers of images in t with the images. The first call sets data.Image, and a later one must agree with it.
func (a *archive) readPixels(ctx context.Context, data *Data, t *Table, layout string) error {
	shape, first, err := imageShapeOf(a.shape, layout)
	switch {
	case err != nil:
		return err
	case data.Image == nil:
		data.Image, data.Features = &shape, nil
		if first {
			data.remark(imagesLabel, "The array has its channels first")
		}
	case shape != *data.Image:
		return fmt.Errorf("the test images have %v, but the training images have %v", shape, *data.Image)
	}
	rowOf := slices.Repeat([]int32{-1}, a.rows)
	for row, number := range t.X {
		rowOf[int(number)] = int32(row)
	}
	size, pixels := shape.Len(), shape.Height*shape.Width
	if t.X, err = makeImages(t.Rows(), shape); err != nil {
		return err
	}
	placeOf := make([]int32, size) // in an image, of each of its values in the array
	for at := range placeOf {
		if placeOf[at] = int32(at); first {
			placeOf[at] = int32(at%pixels*shape.Channels + at/pixels)
		}
	}
	return a.eachRun(ctx, func(r run) error {
		for i, value := range r.values {
			switch number, at := r.place(i); {
			case rowOf[number] < 0:
			case math.Abs(value) <= math.MaxFloat32/2:
				t.X[int(rowOf[number])*size+int(placeOf[at])] = float32(value)
			default:
				return fmt.Errorf("the image %s[%d] holds %g, which is not a pixel's value", arrayName(a.x), number, value)
			}
		}
		return nil
	})
}

// makeImages allocates the values of some images, if they fit in memory.
func makeImages(count int, shape ImageShape) ([]float32, error) {
	job := fmt.Sprintf("a set of %s of %v", console.Plural(count, "image"), shape)
	if err := headroom.Check(job, float64(count)*float64(4*shape.Len()+checkBytesPerRow)); err != nil {
		return nil, err
	}
	return memory.MakeHuge[float32](count * shape.Len()), nil
}

// fitChannels standardises each channel by its mean and deviation in a sample of the training images.
func (e *Encoder) fitChannels(d *Data, rows []int32) {
	const sampleValues = 1 << 22
	channels := make([]moments, d.Image.Channels)
	for _, at := range sampleOf(len(rows), max(sampleValues/d.Image.Len(), 64)) {
		for pixel := range slices.Chunk(d.row(rows[at]), len(channels)) {
			for c, x := range pixel {
				channels[c].add(x)
			}
		}
	}
	for _, m := range channels {
		e.mean, e.scale = append(e.mean, float32(m.mean())), append(e.scale, float32(m.inverseDeviation()))
	}
	pixels := d.Image.Height * d.Image.Width
	e.mean, e.scale = slices.Repeat(e.mean, pixels), slices.Repeat(e.scale, pixels)
}
