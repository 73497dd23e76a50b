package fleet

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/facts"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
)

const (
	// everyCluster is the folder of the facts that all clusters share.
	everyCluster = "_all"
	// maxFactsBytes is the most in one file. All the CRDs of a cluster can take tens of MiB.
	maxFactsBytes = 64 << 20
)

// factsFolders holds tenants/_facts/ by cluster. A folder is read only if a tenant needs
// it, and parsed only if that tenant is not in the cache.
type factsFolders struct {
	entries map[string][]entry
	read    memo.Map[string, factsFolder]
	parsed  memo.Map[string, *facts.Set]
}

type factsFolder struct {
	files  []facts.File
	digest [sha256.Size]byte
}

// listFacts finds the files of facts. It runs once the tenants are known.
func (f *Fleet) listFacts() diag.List {
	f.facts.entries, f.facts.parsed.Capacity = map[string][]entry{}, 64
	var findings diag.List
	own := map[string]bool{} // the clusters with facts in the fleet's own folder
	for _, layers := range f.layerFolders() {
		folder := path.Join(layers, factsName)
		if _, _, err := f.resolve(folder); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		w := f.walk(folder, IsIgnored)
		if w.overflowed() {
			return diag.List{diag.New(diag.Limit, diag.Pos{File: folder}, "%s holds more than %d files", folder, w.limit)}
		}
		findings = append(findings, w.findings...)
		for _, file := range w.files {
			cluster, _, inFolder := strings.Cut(strings.TrimPrefix(file.path, folder+"/"), "/")
			if !inFolder {
				findings = append(findings, diag.New(diag.Input, diag.Pos{File: file.path}, "%s does not say which cluster it is about", file.path).
					WithHint("move it to %s/CLUSTER/, or to %s/%s/ if every cluster has it", folder, folder, everyCluster))
				continue
			}
			f.facts.entries[cluster], own[cluster] = append(f.facts.entries[cluster], file), layers == tenantsDir
		}
	}

	clusters := map[string]bool{everyCluster: true}
	for _, t := range f.Tenants {
		clusters[t.Cluster] = true
	}
	for _, cluster := range slices.Sorted(maps.Keys(f.facts.entries)) {
		if clusters[cluster] || !own[cluster] { // shared facts may be for another fleet
			continue
		}
		d := diag.New(diag.Input, diag.Pos{File: path.Join(facts.Folder, cluster)}, "no tenant is in cluster %q, so its facts check nothing", cluster).
			WithHint("name the folder after a tenant's cluster, or delete it")
		if nearest := diag.Nearest(cluster, slices.Sorted(maps.Keys(clusters))); nearest != "" {
			d = d.WithHint("did you mean %q? If not, delete the folder", nearest)
		}
		d.Severity = diag.Warning
		findings = append(findings, d)
	}
	return findings
}

func (f *Fleet) readFacts(cluster string) factsFolder {
	return f.facts.read.Get(cluster, func() (folder factsFolder) {
		hash := sha256.New()
		for _, e := range f.facts.entries[cluster] {
			file := facts.File{Path: e.path}
			name := strings.TrimSuffix(strings.TrimPrefix(path.Base(e.path), f.Name+"."), ".yaml")
			if t := f.Tenant(name); t != nil && !t.Retired && facts.ProbeFile(t.Cluster, f.Name, name) == e.path {
				file.Tenant = name
			}
			file.Text, file.Findings = f.readFactsFile(e)
			_, _ = fmt.Fprintf(hash, "%q %q %q %x\n", file.Path, file.Tenant, file.Findings.Error(), sha256.Sum256(file.Text))
			folder.files = append(folder.files, file)
		}
		hash.Sum(folder.digest[:0])
		return folder
	})
}

func (f *Fleet) readFactsFile(e entry) ([]byte, diag.List) {
	pos := diag.Pos{File: e.path}
	if !IsDataFile(e.path) || strings.EqualFold(path.Ext(e.path), ".cue") {
		return nil, diag.List{diag.New(diag.Input, pos, "%s is not a file of facts", e.path).WithHint("facts are Kubernetes objects, in files that end in .yaml, .yml or .json")}
	}
	if team := f.teamOf(e.actual); team != nil {
		return nil, diag.List{diag.New(diag.Input, pos, "%s is a link into the folder of team %s, which may not supply facts", e.path, team.Name).
			WithHint("put a copy of the file in place of the link")}
	}
	data, err := readAtMost(f.fsys, e.actual, maxFactsBytes)
	if err != nil {
		return nil, diag.List{unreadable(e.path, err)}
	}
	if len(data) > maxFactsBytes {
		return nil, diag.List{diag.New(diag.Limit, pos, "the file is larger than %d MiB", maxFactsBytes>>20).WithHint("split it, or keep only the objects that the tenants use")}
	}
	return Text(data, e.path)
}

// factsFolderNames lists the tenant's folders of facts that have files, weakest first.
func (t *Tenant) factsFolderNames() []string {
	return slices.DeleteFunc([]string{everyCluster, t.Cluster}, func(name string) bool { return t.fleet.facts.entries[name] == nil })
}

// Facts returns what is known of the tenant's cluster, or nil if nothing is. crds are the fleet's.
func (t *Tenant) Facts(crds *kube.CRDs) *facts.Facts {
	f := t.fleet
	var sets []*facts.Set
	for _, name := range t.factsFolderNames() {
		sets = append(sets, f.facts.parsed.Get(name, func() *facts.Set { return facts.Parse(f.readFacts(name).files) }))
	}
	if sets == nil {
		return nil
	}
	return facts.Of(facts.Tenant{Fleet: f.Name, Name: t.Name, Namespace: t.Namespace}, crds, sets...)
}

// appendFactsDigest adds all that Facts depends on.
func (t *Tenant) appendFactsDigest(input []byte) []byte {
	for _, name := range t.factsFolderNames() {
		input = fmt.Appendf(input, "facts %x %q\n", t.fleet.readFacts(name).digest, t.TrialKubeVersion)
	}
	return input
}

// PosOf returns where a layer sets a field, or else the tenant's own file.
func (t *Tenant) PosOf(field string) diag.Pos {
	if n := stackOf(t.layers).origin(field); n != nil {
		return n.Pos
	}
	return diag.Pos{File: t.File}
}

// misplacedFacts reports the objects in schema/crds that describe a tenant's cluster. An
// operator's install manifest has many other objects, and even a quota of its own.
func (f *Fleet) misplacedFacts() (findings diag.List) {
	namespaces, hasCRD := map[string]bool{}, map[string]bool{}
	for _, t := range f.Tenants {
		namespaces[t.Namespace] = true
	}
	for _, crd := range f.CRDs {
		hasCRD[crd.Origin.File] = true
	}
	for _, o := range f.besideCRDs {
		if isMisplacedFact(o, namespaces[kube.HomeOf(o)], hasCRD[o.Origin.File]) {
			d := diag.New(diag.Input, o.Origin, "%s has no effect in schema/crds/, where only CustomResourceDefinitions count", o.ID()).
				WithHint("to check tenants against it, move it to %s/CLUSTER/, or to %s/%s/ if every cluster has it", facts.Folder, facts.Folder, everyCluster)
			d.Severity, d.HideLine = diag.Warning, true
			findings = append(findings, d)
		}
	}
	return findings
}

func isMisplacedFact(o manifest.Object, inTenantsNamespace, besideCRD bool) bool {
	if kube.IsAdmissionRule(o) {
		return inTenantsNamespace || !besideCRD || o.Group() == "" && o.Namespace() == ""
	}
	return inTenantsNamespace && !besideCRD
}
