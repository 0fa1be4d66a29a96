package dataset

// Groups assigns rows to groups. A split keeps each group on one side.
type Groups struct {
	Of     []int32 // each row's group, from 0 to Count-1
	Count  int
	Column string // the column that the user grouped by; empty if the groups are only copies
}

// Time is the order of the rows in time.
type Time struct {
	Column      string
	Order       []int32 // every row, earliest first
	Correlation float64 // between the targets of neighbours in time
	Series      bool    // neighbours are so alike that a split must hold out whole blocks of Order
}

// A Leak is a column that predicts the target almost perfectly by itself.
type Leak struct {
	Column string  `json:"column"`
	Score  float64 `json:"score"` // accuracy or R², from that column alone
}

// An Outlier is a value so far from the rest of its column that it was read as missing.
type Outlier struct {
	Column string  `json:"column"`
	Value  float64 `json:"value"`
	Place  string  `json:"place"` // of its first cell, such as "line 9"
	Cells  int     `json:"cells"`
}

// A Note is a labelled paragraph on how the data was read.
type Note struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}
