package dataset

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A listing holds the pictures of a folder that has a subfolder for each class.
type listing struct {
	classes  []string
	pictures []picture
	others   []string // files that are not pictures, or are in no class
}

func readFolder(ctx context.Context, path string, opt Options) (*Data, error) {
	data := &Data{Name: path, Task: Classification, Reason: "since each subfolder is a class", Target: Column{Name: "subfolder"}}
	trainPath, testPath := trainAndTestFolders(path)
	if trainPath != path {
		data.remark(imagesLabel, "They are those in %q", trainPath)
	}
	if testPath = cmp.Or(opt.Test, testPath); testPath != "" {
		data.remark("Test file", "They are those in %q", testPath)
	}
	train, err := listPictures(ctx, trainPath, MinRows)
	if err != nil {
		return nil, err
	}
	if data.Target.Categories = train.classes; len(train.classes) < 2 || len(train.classes) > MaxCategories {
		return nil, fmt.Errorf("%s: want a subfolder of PNG or JPEG files for each of 2 to %d classes, but found %d", trainPath, MaxCategories, len(train.classes))
	}
	test := new(listing)
	if testPath != "" {
		if test, err = listPictures(ctx, testPath, MinTestRows); err != nil {
			return nil, err
		}
	}
	for _, class := range test.classes {
		if !slices.Contains(train.classes, class) {
			return nil, fmt.Errorf("%s: the class %.40q is not among those in %s", testPath, class, trainPath)
		}
	}
	if others := slices.Concat(train.others, test.others); len(others) > 0 {
		data.remark("Left out", "%s, not being PNG or JPEG files in a class's subfolder: %s", console.Plural(len(others), "file"), quotedList(others))
	}
	pictures := slices.Concat(train.pictures, test.pictures)
	if err := data.decodePictures(ctx, pictures, chooseShape(train.pictures, cmp.Or(opt.Size, DefaultSide))); err != nil {
		return nil, err
	}
	if n, size := len(train.pictures), data.Image.Len(); testPath != "" {
		data.Test, data.Table = &Table{X: data.X[n*size:], Y: data.Y[n:]}, Table{X: data.X[:n*size], Y: data.Y[:n]}
	}
	data.examineRows()
	return data, ctx.Err()
}

// trainAndTestFolders recognises a folder that is already split, as in train/cat/1.png and test/cat/2.png,
// whose subfolders would otherwise pass for classes. Any other folder is all for training.
func trainAndTestFolders(path string) (train, test string) {
	entries, _ := os.ReadDir(path) // listPictures reports the error
	// splitNamed returns the first subfolder that has one of the names, and subfolders of its own.
	splitNamed := func(names ...string) string {
		for _, name := range names {
			if at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); at >= 0 {
				folder := filepath.Join(path, entries[at].Name())
				inner, _ := os.ReadDir(folder) // a file has no entries
				if slices.ContainsFunc(inner, func(e fs.DirEntry) bool { return !isHidden(e.Name()) && IsFolder(filepath.Join(folder, e.Name())) }) {
					return folder
				}
			}
		}
		return ""
	}
	if train = splitNamed("train", "training"); train == "" {
		return path, ""
	}
	return train, splitNamed("test", "testing", "val", "valid", "validation")
}

// isHidden reports whether a file or folder is one that a desktop or an archiver leaves behind.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// listPictures finds the pictures at any depth below each subfolder, and reads their headers.
func listPictures(ctx context.Context, path string, least int) (*listing, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	l := new(listing)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case isHidden(name):
		case !IsFolder(filepath.Join(path, name)):
			l.others = append(l.others, name)
		default:
			if err := l.addClass(ctx, path, name); err != nil {
				return nil, err
			}
		}
	}
	if len(l.pictures) < least {
		return nil, fmt.Errorf("%s: its subfolders, one for each class, hold %s, and at least %d are needed", path, console.Plural(len(l.pictures), "PNG or JPEG file"), least)
	}
	return l, eachPicture(ctx, l.pictures, parallel.Threads(), func(i int) error { return l.pictures[i].readHeader() })
}

func (l *listing) addClass(ctx context.Context, parent, class string) error {
	before, root := len(l.pictures), filepath.Join(parent, class)+string(filepath.Separator) // the separator makes WalkDir follow a link
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch extension := strings.ToLower(filepath.Ext(path)); {
		case err != nil:
			return err
		case isHidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case isHidden(entry.Name()) || entry.IsDir():
		case extension == ".png" || extension == ".jpg" || extension == ".jpeg":
			l.pictures = append(l.pictures, picture{path: path, class: class})
		default:
			l.others = append(l.others, filepath.Join(class, entry.Name()))
		}
		return cmp.Or(ctx.Err(), checkImageSize(int64(len(l.pictures)), 1))
	})
	if len(l.pictures) > before {
		l.classes = append(l.classes, class)
	}
	return err
}

// eachPicture calls use for each picture, for up to workers at once, and names the first one for which it fails.
func eachPicture(ctx context.Context, pictures []picture, workers int, use func(i int) error) error {
	errs := make([]error, len(pictures))
	var next atomic.Int64
	var failed atomic.Bool
	parallel.For(workers, time.Hour, func(int) {
		for ctx.Err() == nil && !failed.Load() {
			i := int(next.Add(1) - 1)
			if i >= len(pictures) {
				return
			}
			if errs[i] = use(i); errs[i] != nil {
				failed.Store(true)
			}
		}
	})
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return fmt.Errorf("cannot read the image %q: %w", pictures[i].path, errs[i])
	}
	return ctx.Err()
}

// chooseShape returns the pictures' commonest size, shrunk until neither side is above maxSide.
func chooseShape(pictures []picture, maxSide int) ImageShape {
	counts, channels := map[image.Point]int{}, 1
	for _, p := range pictures {
		if counts[p.size]++; p.inColor {
			channels = 3
		}
	}
	size := slices.MaxFunc(slices.Collect(maps.Keys(counts)), func(a, b image.Point) int {
		return cmp.Or(cmp.Compare(counts[a], counts[b]), cmp.Compare(min(a.X, a.Y), min(b.X, b.Y)), cmp.Compare(b.X, a.X), cmp.Compare(b.Y, a.Y))
	})
	if longer := max(size.X, size.Y); longer > maxSide {
		size = size.Mul(maxSide).Div(longer)
	}
	return ImageShape{max(size.Y, 1), max(size.X, 1), channels}
}

// decodePictures sets d.Image and d.Table.
func (d *Data) decodePictures(ctx context.Context, pictures []picture, shape ImageShape) error {
	err := checkImageSize(int64(len(pictures)), int64(shape.Len()))
	if d.Image = &shape; err == nil {
		d.X, err = makeImages(len(pictures), shape)
	}
	if err != nil {
		return fmt.Errorf("%s: %w: shrink them with --size", d.Name, err)
	}
	largest := slices.MaxFunc(pictures, func(a, b picture) int { return cmp.Compare(a.decodeBytes, b.decodeBytes) })
	const scalingBytesPerPixel = 256 // of the result
	workerBytes := largest.decodeBytes + scalingBytesPerPixel*float64(shape.Height*shape.Width)
	if err := headroom.Check(fmt.Sprintf("decoding the %d×%d pixels of %q", largest.size.Y, largest.size.X, largest.path), workerBytes); err != nil {
		return err
	}
	workers := max(int(min(headroom.Free()/workerBytes, float64(parallel.Threads()))), 1)
	resized := 0
	for _, p := range pictures {
		d.Y = append(d.Y, float32(slices.Index(d.Target.Categories, p.class)))
		if p.size != image.Pt(shape.Width, shape.Height) {
			resized++
		}
	}
	if resized > 0 {
		d.remark(imagesLabel, "%s had another size, and were scaled to that one; --size sets the longest side", console.Plural(resized, "file"))
	}
	err = eachPicture(ctx, pictures, workers, func(i int) error { return pictures[i].read(d.row(int32(i)), shape) })
	if err == nil && shape.Channels == 3 {
		d.mergeEqualChannels()
	}
	return err
}

// mergeEqualChannels keeps one of three channels if they are equal everywhere, as in grey pictures that were saved in colour.
func (d *Data) mergeEqualChannels() {
	for pixel := range slices.Chunk(d.X, 3) {
		if pixel[0] != pixel[1] || pixel[0] != pixel[2] {
			return
		}
	}
	gray := d.X[:len(d.X)/3]
	if headroom.Free() > 4*float64(len(gray)) { // a copy lets the other two thirds go
		gray = make([]float32, len(gray))
	}
	for i := range gray {
		gray[i] = d.X[3*i]
	}
	d.X, d.Image.Channels = gray, 1
}
