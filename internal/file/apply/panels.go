package apply

import (
	"context"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/file/npy"
)

// byPanels processes each matrix one panel, a group of whole columns, at a time.
//
// The panels of a tall matrix are narrow, and reading one row by row would take millions of
// system calls. Such a matrix takes three passes. The first copies it to the output, a band of
// rows at a time, reordered so that each tile (the part of a panel within a band) is contiguous.
// The second computes the panels in place there, and the third restores the row-major order.
func byPanels[T ogive.Float](ctx context.Context, j job) error {
	t := tiling[T]{job: j, rows: 1, columns: max(j.panel/j.height, 1)}
	if t.columns < j.minTransfer {
		t.rows = max(min(j.panel, j.minTransfer*j.width)/j.width, 1)
	}
	t.buffer = make([]T, j.height*t.columns)
	if t.rows > 1 {
		t.inRows, t.inTiles = make([]T, t.rows*j.width), make([]T, t.rows*j.width)
	}
	for i := range j.matrices {
		if err := t.matrix(ctx, i*j.height*j.width); err != nil {
			return err
		}
	}
	return nil
}

// A tiling cuts a matrix into tiles of rows × columns, which are smaller at its edges.
// If tiles have one row, the tiled order is row-major order, and nothing needs reordering.
type tiling[T ogive.Float] struct {
	job
	rows, columns   int64
	buffer          []T // holds one panel
	inRows, inTiles []T // one band, in row-major and in tiled order
}

// matrix processes the matrix that starts at element start.
func (t *tiling[T]) matrix(ctx context.Context, start int64) error {
	if t.rows == 1 {
		return t.panels(ctx, t.in, start)
	}
	if err := t.reorder(ctx, t.in, start, true); err != nil {
		return err
	}
	if err := t.panels(ctx, t.out, start); err != nil {
		return err
	}
	return t.reorder(ctx, t.out, start, false)
}

// panels computes a matrix of src that is in tiled order, and writes it to the output in that order.
func (t *tiling[T]) panels(ctx context.Context, src *npy.File, start int64) error {
	for left := int64(0); left < t.width; left += t.columns {
		columns := min(t.columns, t.width-left)
		panel := t.buffer[:t.height*columns]
		eachTile := func(transfer func(tile []T, at int64) error) error {
			for top := int64(0); top < t.height; top += t.rows {
				rows := min(t.rows, t.height-top)
				if err := transfer(panel[top*columns:][:rows*columns], start+top*t.width+rows*left); err != nil {
					return err
				}
			}
			return nil
		}
		if err := eachTile(func(tile []T, at int64) error { return read(ctx, src, tile, at) }); err != nil {
			return err
		}
		compute(t.op, panel, t.height, columns)
		if err := eachTile(func(tile []T, at int64) error { return npy.Write(t.out, tile, at) }); err != nil {
			return err
		}
	}
	return nil
}

// reorder copies a matrix of src to the output, from row-major to tiled order or back.
func (t *tiling[T]) reorder(ctx context.Context, src *npy.File, start int64, toTiles bool) error {
	from, to := t.inTiles, t.inRows
	if toTiles {
		from, to = to, from
	}
	for top := int64(0); top < t.height; top += t.rows {
		rows, at := min(t.rows, t.height-top), start+top*t.width
		if err := read(ctx, src, from[:rows*t.width], at); err != nil {
			return err
		}
		t.reorderBand(rows, toTiles)
		if err := npy.Write(t.out, to[:rows*t.width], at); err != nil {
			return err
		}
	}
	return nil
}

func (t *tiling[T]) reorderBand(rows int64, toTiles bool) {
	for left := int64(0); left < t.width; left += t.columns {
		columns := min(t.columns, t.width-left)
		for row := range rows {
			inRow, inTile := t.inRows[row*t.width+left:][:columns], t.inTiles[rows*left+row*columns:][:columns]
			if toTiles {
				copy(inTile, inRow)
			} else {
				copy(inRow, inTile)
			}
		}
	}
}
