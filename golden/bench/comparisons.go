//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
)

var comparisons = []struct {
	name string
	run  func(*bench) ([]row, error)
}{
	{"plain", func(b *bench) ([]row, error) { return b.againstPeers(shape{tenants: 500}, "") }},
	{"patched", func(b *bench) ([]row, error) {
		return b.againstPeers(shape{tenants: 500, patched: true}, ", each patched")
	}},
	{"heavy", (*bench).heavyChart},
	{"charts", (*bench).ownCharts},
	{"edit", (*bench).afterAnEdit},
	{"scale", (*bench).tenfold},
	{"branch", (*bench).onABranch},
	{"crds", (*bench).sharedCRDs},
	{"growth", (*bench).growth},
	{"shared-file", (*bench).sharedFileDiff},
}

func comparisonNames() (names []string) {
	for _, c := range comparisons {
		names = append(names, c.name)
	}
	return names
}

// command is a run of fleetgen in a fleet.
func (b *bench) command(f *fleet, args ...string) work {
	return work{name: "fleetgen " + args[0], do: func(string) (measurement, error) { return execute(f.dir, "", b.fleetgen, args...) }}
}

func (b *bench) render(f *fleet) work {
	return work{name: fmt.Sprintf("Rendering %d to a folder", len(f.tenants)), do: func(out string) (measurement, error) {
		return execute(f.dir, "", b.fleetgen, "render", "--no-cache", "--out", out)
	}}
}

func (b *bench) againstPeers(s shape, detail string) ([]row, error) {
	f, err := b.generate(s)
	if err != nil {
		return nil, err
	}
	works := []work{b.render(f), f.loop()}
	if !s.patched {
		works = append(works, f.helmfile())
	}
	times, err := b.measure(works...)
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, peer := range times[1:] {
		if err := f.requireEqual(times[0], peer); err != nil {
			return nil, err
		}
		rows = append(rows, row{work: fmt.Sprintf("Render %d tenants%s", len(f.tenants), detail), ours: times[0], other: peer})
	}
	return rows, nil
}

func (b *bench) afterAnEdit() ([]row, error) {
	f, err := b.generate(shape{tenants: 1000})
	if err != nil {
		return nil, err
	}
	validate := b.command(f, "validate")
	if _, err := validate.do(""); err != nil { // fills the cache
		return nil, err
	}
	validate.before = func(run int) error {
		return writeFiles(f.dir, map[string]string{"tenants/" + f.tenants[0] + ".yaml": fmt.Sprintf("config: {customer: Edit %d}\n", run)})
	}
	times, err := b.measure(validate, f.loop())
	if err != nil {
		return nil, err
	}
	return []row{{work: fmt.Sprintf("Validate %d after editing one", len(f.tenants)), ours: times[0], other: times[1]}}, nil
}

func (b *bench) tenfold() ([]row, error) {
	small, err := b.generate(shape{tenants: 1000})
	if err != nil {
		return nil, err
	}
	large, err := b.generate(shape{tenants: 10_000})
	if err != nil {
		return nil, err
	}
	times, err := b.measure(b.render(large), b.render(small))
	if err != nil {
		return nil, err
	}
	return []row{{work: fmt.Sprintf("Render %d tenants", len(large.tenants)), ours: times[0], other: times[1], isSelf: true}}, nil
}

func (b *bench) onABranch() ([]row, error) {
	f, err := b.generate(shape{tenants: 1000})
	if err != nil {
		return nil, err
	}
	publish, diff := b.command(f, "render", "--no-cache", "--branch", "rendered"), b.command(f, "diff", "--no-cache", "--format", "markdown")
	// A new repository each time, so that git has to store every file.
	publish.before = func(int) error {
		if err := os.RemoveAll(filepath.Join(f.dir, ".git")); err != nil {
			return err
		}
		return f.commit()
	}
	diff.before = func(run int) error {
		return writeFiles(f.dir, map[string]string{"schema/image.cue": fmt.Sprintf("package app\napp: helm: shop: values: image: repository: \"mirror.example/shop%d\"\n", run)})
	}
	times, err := b.measure(b.render(f), publish, diff)
	if err != nil {
		return nil, err
	}
	return []row{
		{work: fmt.Sprintf("Publish %d to a local branch", len(f.tenants)), ours: times[1], other: times[0], isSelf: true},
		{work: fmt.Sprintf("Diff %d against the branch, all changed", len(f.tenants)), ours: times[2], other: times[0], isSelf: true},
	}, nil
}
