package rollout

import (
	"io/fs"
	"slices"
	"testing/fstest"
	"time"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// Move is one wave's step to another release.
type Move struct {
	Wave, From, To string
	// Report shows what the move changes in the output.
	Report *diff.Report

	notes         []string
	before, after []byte // the waves file
}

// Promotion asks for a wave to run a release.
type Promotion struct {
	Release string
	Wave    string // "" for the first that has not reached the release
	Force   bool
	Publication
}

// planPromotion returns nil if there is nothing to do.
func planPromotion(fsys fs.FS, f *fleet.Fleet, p Promotion, d *Deployments, now time.Time) (*Move, error) {
	target, findings := f.Release(p.Release, diag.Pos{})
	if findings != nil {
		return nil, findings
	}
	if p.Wave == "" && len(f.Waves) > 0 {
		next := slices.IndexFunc(f.Waves, func(w fleet.Wave) bool { return !hasReached(f, w, target) })
		if next < 0 {
			return nil, nil
		}
		if wave := f.Waves[next]; hasMovedOn(f, wave, target) {
			return nil, refusal(diag.New(diag.Release, wave.ReleasePos, "--next would take wave %s back from %s to %s", wave.Name, wave.Release, target.Name).
				WithHint("name the wave to move, with --wave"))
		}
		p.Wave = f.Waves[next].Name
	}
	wave, err := findWave(f, p.Wave)
	if err != nil || wave.Release == target.Name {
		return nil, err
	}
	m, err := newMove(fsys, f, wave, target.Name, now)
	if err != nil {
		return nil, err
	}
	if target.Name != fleet.Dev && followsSchema(target) {
		m.notes = append(m.notes, target.Name+" is based on dev, so every edit in schema/ reaches its tenants at once")
	}
	m.notes = append(m.notes, notesOnEarlierWaves(f, wave, d)...)
	if err := m.overrule(objectionsTo(f, wave, target, d, now), p.Force); err != nil {
		return nil, err
	}
	return m, nil
}

// planRollback swaps a wave's release and its previous one,
// so a second rollback undoes the first, as in Helm and kubectl.
func planRollback(fsys fs.FS, f *fleet.Fleet, name string, now time.Time) (*Move, error) {
	wave, err := findWave(f, name)
	if err != nil {
		return nil, err
	}
	if wave.Previous == "" || wave.Previous == wave.Release {
		return nil, refusal(diag.New(diag.Release, wave.Pos, "wave %s has no previous release recorded", name).
			WithHint("name the release to go back to: fleetgen promote RELEASE --wave %s --force", name))
	}
	target, findings := f.Release(wave.Previous, wave.PreviousPos)
	if findings != nil {
		return nil, findings
	}
	m, err := newMove(fsys, f, wave, target.Name, now)
	if err != nil {
		return nil, err
	}
	if isBehind(f, *wave, target) {
		m.notes = append(m.notes, target.Name+" is newer than "+wave.Release+", so this undoes a rollback or a downgrade")
	}
	for _, other := range f.Waves {
		if other.Name != name && other.Release == wave.Release {
			m.notes = append(m.notes, "wave "+other.Name+" still runs "+wave.Release)
		}
	}
	return m, nil
}

func findWave(f *fleet.Fleet, name string) (*fleet.Wave, error) {
	if len(f.Waves) == 0 {
		return nil, refusal(diag.New(diag.Release, diag.Pos{}, "the fleet has no waves").
			WithHint("list them in %s, as in: waves: [{name: canary, release: 1.0.0}]", fleet.WavesFile))
	}
	if wave := f.Wave(name); wave != nil {
		return wave, nil
	}
	return nil, refusal(f.UnknownWave(name, diag.Pos{}))
}

func newMove(fsys fs.FS, f *fleet.Fleet, wave *fleet.Wave, release string, now time.Time) (m *Move, err error) {
	m = &Move{Wave: wave.Name, From: wave.Release, To: release}
	if m.before, err = fs.ReadFile(fsys, fleet.WavesFile); err != nil {
		return nil, err
	}
	var ok bool
	m.after, ok = editWave(m.before, wave.Name,
		field{"release", release}, field{"previous", wave.Release}, field{"since", now.UTC().Format(time.RFC3339)})
	if !ok {
		return nil, refusal(diag.New(diag.Release, wave.Pos, "wave %s cannot be edited in place without changing something else", wave.Name).
			WithHint("write its release, previous and since as one-line values of its own, with no anchor that another wave uses"))
	}
	var pinned, held []string
	for _, t := range f.Tenants {
		switch {
		case t.Wave != wave.Name || t.Retired:
		case t.Pinned:
			pinned = append(pinned, t.Name+" ("+t.Release+")")
		case t.Hold != "":
			held = append(held, t.Name+" ("+t.Hold+")")
		}
	}
	if pinned != nil {
		m.notes = append(m.notes, "pinned, so not moved: "+diag.Some(pinned, 5))
	}
	if held != nil {
		m.notes = append(m.notes, "on hold, so not moved until the hold is lifted: "+diag.Some(held, 5))
	}
	return m, nil
}

// preview returns the fleet after the move.
func (m *Move) preview(fsys fs.FS) fs.FS {
	return workspace.Overlay(fsys, fstest.MapFS{fleet.WavesFile: {Data: m.after, Mode: 0o644}})
}
