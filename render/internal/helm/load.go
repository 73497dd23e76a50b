package helm

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// maxUnpacked limits all of a chart's archives together. Helm's own limit is for
// each archive, so nested archives could multiply it.
const maxUnpacked = 100 << 20

// reader loads one chart with its subcharts, and remembers where each file is.
type reader struct {
	places   map[*chart.File]place
	unpacked int64
	findings diag.List
}

// read loads the folder or archive at name. It returns nil after an error.
func (r *reader) read(fsys fs.FS, name string) *chart.Chart {
	if info, err := fs.Stat(fsys, name); err == nil && info.IsDir() {
		files, err := readFolder(fsys, name)
		if err != nil {
			r.report(diag.New(diag.Input, diag.Pos{File: name}, "cannot read the chart: %v", err))
			return nil
		}
		return r.load(files, place{path: name})
	}
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		r.report(diag.New(diag.Input, diag.Pos{File: name}, "cannot read the chart: %v", err))
		return nil
	}
	if r.report(checkLock(fsys, name, data)...); r.findings.HasErrors() {
		return nil
	}
	return r.unpack(data, place{path: name})
}

func (r *reader) report(findings ...diag.Diagnostic) { r.findings = append(r.findings, findings...) }

// readFolder lists a chart's files as Helm does on disk.
func readFolder(fsys fs.FS, dir string) ([]*loader.BufferedFile, error) {
	patterns, _ := fs.ReadFile(fsys, path.Join(dir, ignore.HelmIgnore))
	rules, err := ignore.Parse(bytes.NewReader(patterns))
	if err != nil {
		return nil, errors.New(ignore.HelmIgnore + ": " + err.Error())
	}
	rules.AddDefaults()

	var files []*loader.BufferedFile
	err = fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		relative := strings.TrimPrefix(name, dir+"/")
		ignored := rules.Ignore(relative, info)
		if ignored && entry.IsDir() {
			return fs.SkipDir
		}
		if ignored || entry.IsDir() {
			return nil
		}
		data, err := fs.ReadFile(fsys, name)
		files = append(files, &loader.BufferedFile{Name: relative, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
		return err
	})
	return files, err
}

func (r *reader) unpack(archive []byte, at place) *chart.Chart {
	size, err := unpackedSize(archive, maxUnpacked-r.unpacked)
	if r.unpacked += size; r.unpacked > maxUnpacked {
		r.report(at.diagnose(diag.Limit, 0, "the chart unpacks to more than %d MiB", maxUnpacked>>20).
			WithHint("leave large files out of the chart with .helmignore"))
		return nil
	}
	var files []*loader.BufferedFile
	if err == nil {
		files, err = loader.LoadArchiveFiles(bytes.NewReader(archive))
	}
	switch {
	case err == nil:
		return r.load(files, at.opened())
	case strings.Contains(err.Error(), "larger than the maximum"):
		r.report(at.diagnose(diag.Limit, 0, "%v bytes", err).WithHint("leave large files out of the chart with .helmignore"))
	default:
		r.report(at.diagnose(diag.Input, 0, "not a chart archive: %v", err).
			WithHint("fetch it again with `fleetgen vendor`; if git changed it, mark *.tgz as binary in .gitattributes"))
	}
	return nil
}

// unpackedSize measures an archive without keeping it, and stops above the limit.
func unpackedSize(archive []byte, limit int64) (int64, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return 0, err
	}
	return io.Copy(io.Discard, io.LimitReader(unzipped, limit+1))
}

// load gives Helm's loader one chart at a time. If it loaded the subcharts itself,
// it would order them at random, and forget which folder each came from.
func (r *reader) load(files []*loader.BufferedFile, at place) *chart.Chart {
	var own []*loader.BufferedFile
	subcharts := map[string][]*loader.BufferedFile{}
	for _, file := range files {
		below, isSubchart := strings.CutPrefix(file.Name, "charts/")
		if !isSubchart || path.Ext(below) == ".prov" {
			own = append(own, file)
		} else if entry, name, _ := strings.Cut(below, "/"); strings.IndexAny(entry, "_.") != 0 {
			subcharts[entry] = append(subcharts[entry], &loader.BufferedFile{Name: name, Data: file.Data})
		}
	}
	loaded, err := loader.LoadFiles(own)
	if err != nil {
		r.report(loadFailure(err, at))
		return nil
	}
	for _, file := range slices.Concat(loaded.Raw, loaded.Templates, loaded.Files) {
		r.places[file] = at.join(file.Name)
	}
	for _, file := range loaded.Raw {
		if file.Name == chartutil.ValuesfileName {
			r.report(checkKeys(file.Data, loaded.Values, r.places[file])...)
		}
	}
	for _, entry := range slices.Sorted(maps.Keys(subcharts)) {
		var subchart *chart.Chart
		if files := subcharts[entry]; path.Ext(entry) == ".tgz" {
			subchart = r.unpack(files[0].Data, at.join("charts/"+entry))
		} else {
			subchart = r.load(files, at.join("charts/"+entry))
		}
		if subchart == nil {
			return nil
		}
		loaded.AddDependency(subchart)
	}
	r.report(checkSubcharts(loaded, at)...)
	return loaded
}

var (
	unloadable = regexp.MustCompile(`(?s)^cannot load (\S+): (.*)`)
	yamlLine   = regexp.MustCompile(`line (\d+): ([^\n]*)`)
	wrongField = regexp.MustCompile(`cannot unmarshal (\w+) into Go struct field \w*\.(\S+)`)
)

func loadFailure(err error, at place) diag.Diagnostic {
	if match := unloadable.FindStringSubmatch(err.Error()); match != nil {
		return yamlFailure(match[2], at.join(match[1]))
	}
	if strings.Contains(err.Error(), "Chart.yaml file is missing") {
		return at.diagnose(diag.Input, 0, "not a chart: it has no Chart.yaml").
			WithHint("a chart, and each entry of its charts/, is a folder with a Chart.yaml or a .tgz")
	}
	return at.join("Chart.yaml").diagnose(diag.Input, 0, "%s", strings.TrimPrefix(err.Error(), "validation: "))
}

// yamlFailure rewords a decoder's error, which names Go types.
func yamlFailure(problem string, at place) diag.Diagnostic {
	if match := yamlLine.FindStringSubmatch(problem); match != nil {
		line, _ := strconv.Atoi(match[1])
		return at.diagnose(diag.Input, line, "not valid YAML: %s", match[2])
	}
	if strings.Contains(problem, "excessive aliasing") {
		return at.diagnose(diag.Limit, 0, "the YAML document contains excessive aliasing").WithHint("write the repeated parts out")
	}
	if match := wrongField.FindStringSubmatch(problem); match != nil {
		return at.diagnose(diag.Input, 0, "%s cannot be of type %s", match[2], match[1])
	}
	if strings.Contains(problem, "cannot unmarshal") {
		return at.diagnose(diag.Input, 0, "the file must hold a map of keys and values")
	}
	problem, _, _ = strings.Cut(strings.TrimPrefix(problem, "error converting YAML to JSON: yaml: "), ":")
	return at.diagnose(diag.Input, 0, "not valid YAML: %s", problem)
}
