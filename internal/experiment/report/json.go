package report

import (
	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/stats"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

type jsonColumn struct {
	Name       string `json:"name"`
	Categories int    `json:"categories,omitzero"`
	Missing    int    `json:"missing"`
}

type jsonData struct {
	Name     string            `json:"name"`
	Credit   string            `json:"credit,omitzero"`
	Rows     int               `json:"rows"`
	NoTarget int               `json:"rows_without_target"`
	Missing  int               `json:"imputed_cells"`
	Target   string            `json:"target"`
	Classes  []string          `json:"classes,omitzero"`
	Features []jsonColumn      `json:"features"`
	LeftOut  []dataset.LeftOut `json:"left_out"`
	Split    trial.Rows        `json:"split"`
}

// JSON returns the whole report, as a value for encoding/json.
func (r *Report) JSON() any {
	d := r.Data
	data := jsonData{d.Name, d.Credit, d.Rows(), d.NoTarget, d.Missing, d.Target.Name, d.Target.Categories,
		nil, append([]dataset.LeftOut{}, d.LeftOut...), trial.Sizes(d)}
	for _, c := range d.Features {
		data.Features = append(data.Features, jsonColumn{c.Name, len(c.Categories), c.Missing})
	}
	return struct {
		Verdict string       `json:"verdict"`
		Task    dataset.Task `json:"task"`
		Metric  string       `json:"metric"`
		Level   float64      `json:"level"`
		*trial.Result
		Data     jsonData     `json:"data"`
		Settings trial.Config `json:"settings"`
		Command  string       `json:"command"`
		Version  string       `json:"version"`
	}{r.Verdict(), d.Task, r.metric().key, stats.Level, r.Result, data, r.Config, r.Command, r.Version}
}
