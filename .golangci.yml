version: "2"

run:
  build-tags: [e2e]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - modernize
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign

  exclusions:
    presets: [std-error-handling]

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    revive:
      rules:
        - name: context-as-argument
        - name: dot-imports
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disable-stuttering-check]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code

    # docs/architecture.md has the order of the packages. Go refuses import cycles, which keeps most
    # of that order. These rules cover the imports that would compile and still be wrong.
    depguard:
      rules:
        pipeline:
          list-mode: lax
          files:
            - "**/render/internal/{compile,plan,describe,gitops,fleet,helm,kustomize,transform,check,images,wrapper}/**"
            - "**/render/internal/{facts,cueval,kube,yamledit,node,secret,limit,manifest,diag,fieldpath,textfile,mount,memo,parallel}/**"
            - "!$test"
          deny:
            - {pkg: github.com/fleetgen/fleetgen/render/internal/git$, desc: compiling only reads an fs.FS and returns data}
            - {pkg: github.com/fleetgen/fleetgen/render/internal/cache, desc: compiling only reads an fs.FS and returns data}
            - {pkg: github.com/fleetgen/fleetgen/render/internal/staging, desc: compiling only reads an fs.FS and returns data}
            - {pkg: github.com/fleetgen/fleetgen/render/internal/forge, desc: compiling only reads an fs.FS and returns data}
            - {pkg: github.com/fleetgen/fleetgen/render/internal/live, desc: compiling only reads an fs.FS and returns data}
            - {pkg: github.com/fleetgen/fleetgen/render/internal/charts, desc: compiling only reads an fs.FS and returns data}
            - {pkg: github.com/fleetgen/fleetgen/render/internal/report, desc: compiling only reads an fs.FS and returns data}
        stages:
          list-mode: lax
          files: ["**/render/internal/{fleet,helm,kustomize,transform,check,images,wrapper,facts,cueval,kube,yamledit,node,secret,limit,manifest}/**", "!$test"]
          deny:
            - {pkg: github.com/fleetgen/fleetgen/render/internal/fleet, desc: compile passes data from stage to stage}
            - {pkg: github.com/fleetgen/fleetgen/render/internal/helm$, desc: compile passes data from stage to stage}
            - {pkg: github.com/fleetgen/fleetgen/render/internal/kustomize, desc: compile passes data from stage to stage}
            - {pkg: github.com/fleetgen/fleetgen/render/internal/transform, desc: compile passes data from stage to stage}
            - {pkg: github.com/fleetgen/fleetgen/render/internal/check, desc: compile passes data from stage to stage}
        internal:
          list-mode: lax
          files: ["**/render/internal/**", "!$test"]
          deny:
            - {pkg: github.com/fleetgen/fleetgen, desc: internal packages import only each other}
          allow:
            - github.com/fleetgen/fleetgen/render/internal/
        main:
          files: ["**/cmd/fleetgen/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/fleetgen/fleetgen/render/cli
        cue:
          list-mode: lax
          files: ["$all", "!**/render/internal/{cueval,plan,describe,adopt}/**", "!$test"]
          deny:
            - pkg: cuelang.org
              desc: only cueval, plan and describe evaluate CUE, and only adopt writes it
