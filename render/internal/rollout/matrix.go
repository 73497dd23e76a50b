package rollout

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// mostJobs is what GitHub Actions allows a matrix. Azure's are held to it too.
const mostJobs = 256

// Job is one leg of a matrix. Each value is a name that the fleet has checked,
// so none can hold a quote, a macro or an expression; tags, which can, are left
// out. A batch has only Name, Fleet, Wave and Tenants.
type Job struct {
	Name      string `json:"name"`
	Fleet     string `json:"fleet,omitempty"` // in a run over several
	Wave      string `json:"wave"`
	Tenants   string `json:"tenants"` // parted by spaces
	Tenant    string `json:"tenant,omitempty"`
	Cluster   string `json:"cluster,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Release   string `json:"release,omitempty"`
	Path      string `json:"path,omitempty"`
	// Folder is Path on Azure, where a variable called path would replace PATH.
	Folder string `json:"folder,omitempty"`

	Deployer    fleet.Deployer `json:"deployer,omitempty"`
	HelmRelease string         `json:"helmRelease,omitempty"`
}

// Jobs makes a job of each tenant or, unless size is 0, of each batch of tenants.
// A batch never spans waves or fleets. A tenant gets no job if its deployer is Argo CD or
// Flux, or if it is on hold and not new.
func (l *Listing) Jobs(size int) []Job {
	jobs := []Job{}
	tenants := slices.DeleteFunc(slices.Clone(l.Tenants), func(t Listed) bool { return t.isFrozen() || t.isSynced() })
	if size == 0 {
		for _, t := range tenants {
			jobs = append(jobs, Job{
				Name: t.QualifiedName(), Fleet: t.Fleet, Wave: t.Wave, Tenants: t.Name, Tenant: t.Name, Cluster: t.Cluster, Namespace: t.Namespace, Release: t.Release, Path: t.Path,
				Deployer: t.Deployer, HelmRelease: t.HelmRelease,
			})
		}
		return jobs
	}
	type stage struct{ fleet, wave string }
	var stages []stage
	names := map[stage][]string{}
	for _, t := range tenants {
		s := stage{t.Fleet, t.Wave}
		stages, names[s] = append(stages, s), append(names[s], t.Name)
	}
	for _, s := range slices.Compact(stages) {
		for batch := range slices.Chunk(names[s], size) {
			jobs = append(jobs, Job{Name: fmt.Sprint("batch-", len(jobs)+1), Fleet: s.fleet, Wave: s.wave, Tenants: strings.Join(batch, " ")})
		}
	}
	return jobs
}

// QualifiedName is FLEET/TENANT in a run over several fleets.
func (t Listed) QualifiedName() string { return path.Join(t.Fleet, t.Name) }

// Batches returns the jobs as lines for a shell: a wave, and then the job's tenants.
// Each wave has at least one line, and each tenant is in a wave.
func (l *Listing) Batches(size int) (lines []string) {
	for _, wave := range l.waves {
		var own Listing
		for _, t := range l.Tenants {
			if t.Wave = deployedWith(l.waves, t.Wave); t.Wave == wave.Name {
				own.Tenants = append(own.Tenants, t)
			}
		}
		jobs := own.Jobs(size)
		if len(jobs) == 0 {
			lines = append(lines, wave.Name)
		}
		for _, job := range jobs {
			lines = append(lines, wave.Name+" "+job.Tenants)
		}
	}
	return lines
}

func (t Listed) isFrozen() bool { return t.Hold != "" && t.Change != Added }

func (t Listed) isSynced() bool { return t.Deployer == fleet.ByArgoCD || t.Deployer == fleet.ByFlux }

// HeldWithoutJob names the tenants that Jobs leaves out because of a hold.
func (l *Listing) HeldWithoutJob() (names []string) {
	for _, t := range l.Tenants {
		if t.isFrozen() && !t.isSynced() {
			names = append(names, t.QualifiedName())
		}
	}
	return names
}

func (l *Listing) matrixJobs(size int) ([]Job, error) {
	jobs := l.Jobs(size)
	if len(jobs) <= mostJobs {
		return jobs, nil
	}
	d := diag.New(diag.Limit, diag.Pos{}, "the matrix would have %d jobs, and may have %d", len(jobs), mostJobs).
		WithHint("make a matrix for each wave, with --select wave=NAME")
	for size = len(l.Tenants) / mostJobs; size <= len(l.Tenants); size++ {
		if len(l.Jobs(size)) <= mostJobs {
			return nil, refusal(d.WithHint("give each job several tenants, with --batch %d or more", size))
		}
	}
	return nil, refusal(d)
}

// GitHubMatrix is a value for strategy.matrix in GitHub Actions.
type GitHubMatrix struct {
	Include []Job `json:"include"`
}

// GitHub returns the jobs as a matrix.
func (l *Listing) GitHub(size int) (GitHubMatrix, error) {
	jobs, err := l.matrixJobs(size)
	return GitHubMatrix{jobs}, err
}

// Azure returns a value for strategy.matrix in Azure Pipelines, whose keys start
// with a letter and have up to 100 letters, digits and underscores.
func (l *Listing) Azure(size int) (map[string]Job, error) {
	jobs, err := l.matrixJobs(size)
	matrix := make(map[string]Job, len(jobs))
	for i, job := range jobs {
		key := job.Name
		if job.Tenant != "" && job.Fleet != "" { // two names could be too long, or run together
			key = fmt.Sprintf("job-%d-%.20s-%s", i+1, job.Fleet, job.Tenant)
		} else if job.Tenant != "" {
			key = "tenant-" + key
		}
		job.Folder, job.Path = job.Path, ""
		matrix[strings.ReplaceAll(key, "-", "_")] = job // no name has an underscore, so keys stay apart
	}
	return matrix, err
}
