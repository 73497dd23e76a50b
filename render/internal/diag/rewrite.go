package diag

import (
	"path"
	"slices"
	"strings"
)

// WithPrefix says in what situation a finding was made, in front of its message.
func (d Diagnostic) WithPrefix(prefix string) Diagnostic {
	d.Message, d.Subject = prefix+": "+d.Message, prefix+" "+d.Subject
	return d
}

// Relocated is for a finding about a copy of a folder, which the user cannot open.
// It names the original instead, in positions and in text.
func (d Diagnostic) Relocated(copied, original string) Diagnostic {
	replace := strings.NewReplacer(copied, original).Replace
	d.File, d.Message, d.Hint = replace(d.File), replace(d.Message), replace(d.Hint)
	d.Notes = slices.Clone(d.Notes)
	for i := range d.Notes {
		d.Notes[i].Text, d.Notes[i].Pos.File = replace(d.Notes[i].Text), replace(d.Notes[i].Pos.File)
	}
	return d
}

// InFleet marks findings as those of one of several fleets. dir is "" for a fleet that runs alone.
func (l List) InFleet(name, dir string) List {
	if dir == "" {
		return l
	}
	l = slices.Clone(l)
	for i := range l {
		l[i].Fleet, l[i].FleetDir = name, dir
	}
	return l
}

// Located returns the finding with the file of each position as locate names it. locate gets
// a path from the folder of the run: the fleet, or the one that holds several.
func (d Diagnostic) Located(locate func(file string) string) Diagnostic {
	dir := d.FleetDir
	move := func(pos *Pos) {
		if pos.File != "" && dir != "" {
			pos.File = path.Join(dir, pos.File)
		}
		if pos.File != "" {
			pos.File = locate(pos.File)
		}
	}
	d.Notes, d.FleetDir = slices.Clone(d.Notes), ""
	move(&d.Pos)
	for i := range d.Notes {
		move(&d.Notes[i].Pos)
	}
	return d
}
