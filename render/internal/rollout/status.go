package rollout

import (
	"slices"
	"time"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/output"
)

// Status is where a rollout stands. Its JSON form is a public format.
type Status struct {
	// Fleet and FleetDir are set in a run over several fleets.
	Fleet    string `json:"fleet,omitempty"`
	FleetDir string `json:"fleetDir,omitempty"`

	Waves  []WaveStatus `json:"waves"`
	Pinned []Pin        `json:"pinned"`
	// Held has only names and reasons until FindHeldBack is called.
	Held []output.Held `json:"held,omitempty"`
	// Unassigned are the tenants that run dev because the fleet has no waves.
	Unassigned []string `json:"unassigned,omitempty"`
	// Progress is that of all tenants, in a fleet with receipts and no waves.
	*Progress
	// Unused releases can be deleted: nothing runs them, can roll back to them
	// or is based on them.
	Unused      []string  `json:"unusedReleases"`
	Diagnostics diag.List `json:"diagnostics"`
}

// WaveStatus is one wave, with the tenants that follow it.
type WaveStatus struct {
	Name            string    `json:"name"`
	Release         string    `json:"release"`
	Previous        string    `json:"previous,omitempty"`
	Since           time.Time `json:"since,omitzero"`
	Soak            string    `json:"soak,omitempty"`
	SoakLeftSeconds int64     `json:"soakLeftSeconds"`
	Tenants         []string  `json:"tenants"`
	Tolerate        int       `json:"tolerate,omitempty"`
	// SoakWaits says that the soak has not started, because too many tenants are pending.
	SoakWaits bool `json:"soakWaits,omitempty"`
	// Progress is nil for a fleet without receipts. It includes the wave's pinned tenants.
	*Progress
}

// Pin is a tenant that runs a release of its own choice.
type Pin struct {
	Tenant  string `json:"tenant"`
	Release string `json:"release"`
	Wave    string `json:"wave,omitempty"`
}

// StatusOf renders nothing, so its diagnostics are only those of reading the fleet.
func StatusOf(f *fleet.Fleet, d *Deployments, now time.Time) *Status {
	s := &Status{Waves: []WaveStatus{}, Pinned: []Pin{}, Unused: []string{}}
	followers := map[string][]string{}
	var needed []string
	var findings diag.List
	for _, t := range f.Tenants {
		for _, d := range t.Findings {
			d.Tenants = []string{t.Name}
			findings = append(findings, d)
		}
		if t.Hold != "" {
			s.Held = append(s.Held, output.Held{Tenant: t.Name, Reason: t.Hold})
		}
		switch {
		case t.Retired:
		case t.Pinned:
			s.Pinned, needed = append(s.Pinned, Pin{t.Name, t.Release, t.Wave}), append(needed, t.Release)
		case f.Waves == nil:
			s.Unassigned = append(s.Unassigned, t.Name)
		default:
			followers[t.Wave] = append(followers[t.Wave], t.Name)
		}
	}
	for _, wave := range f.Waves {
		status := WaveStatus{
			Name: wave.Name, Release: wave.Release, Previous: wave.Previous, Since: wave.Since.UTC(),
			Tenants: append([]string{}, followers[wave.Name]...), Tolerate: wave.Tolerate, Progress: d.progressIfAny(f, wave.Name),
		}
		if wave.Soak > 0 {
			soaking, started := status.soaking(wave)
			left := wave.Soak
			if started {
				left = soakLeft(soaking, now)
			}
			status.Soak, status.SoakLeftSeconds, status.SoakWaits = Duration(wave.Soak), int64(left/time.Second), !started
		}
		s.Waves, needed = append(s.Waves, status), append(needed, wave.Release, wave.Previous)
	}
	if f.Waves == nil {
		s.Progress = d.progressIfAny(f, onlyWave)
	}
	s.Unused = append(s.Unused, unusedReleases(f, needed)...)
	findings, _ = f.Rules.Apply(slices.Concat(findings, f.Findings))
	for i, d := range findings {
		if len(d.Tenants) > 0 && f.Tenant(d.Tenants[0]).Hold != "" {
			findings[i] = compile.Postpone(d)
		}
	}
	s.Diagnostics = append(diag.List{}, findings.Merge()...)
	return s
}

func unusedReleases(f *fleet.Fleet, needed []string) (unused []string) {
	used := map[string]bool{fleet.Dev: true}
	for _, name := range needed {
		for !used[name] {
			used[name] = true
			if r, findings := f.Release(name, diag.Pos{}); findings == nil {
				name = r.Base
			}
		}
	}
	for _, r := range f.Releases() {
		if !used[r.Name] {
			unused = append(unused, r.Name)
		}
	}
	return unused
}
