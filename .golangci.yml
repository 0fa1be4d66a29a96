version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard # the layers of docs/architecture.md
    - durationcheck
    - errorlint # errors are wrapped, so == misses them
    - gocheckcompilerdirectives # the compiler ignores a misspelt //go:noescape
    - intrange
    - misspell
    - nolintlint
    - unconvert
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        # The engine knows nothing of what is built on it.
        engine:
          list-mode: lax
          files: ["**/internal/engine/**", "!$test"]
          deny: [&ogive {pkg: github.com/ogive-go/ogive, desc: imports go one way}]
          allow:
            - github.com/ogive-go/ogive/internal/engine
            - github.com/ogive-go/ogive/internal/spec/expr # the trees that it compiles
        # The root checks arguments, reads specs and calls the engine.
        root:
          list-mode: lax
          files: ["${config-path}/*.go", "!$test"]
          deny: [*ogive]
          allow:
            - github.com/ogive-go/ogive/internal/engine
            - github.com/ogive-go/ogive/internal/spec
        # Specs are text, which the root turns into calls of the engine.
        spec:
          list-mode: lax
          files: ["**/internal/spec/**", "!**/testdata/**", "!$test"]
          deny: [*ogive]
          allow:
            - github.com/ogive-go/ogive/internal/engine
            - github.com/ogive-go/ogive/internal/spec
        # Files and charts know nothing of layers or commands.
        plumbing:
          list-mode: lax
          files: ["**/internal/file/**", "**/internal/render/**", "!$test"]
          deny: [*ogive]
          allow:
            - github.com/ogive-go/ogive$
            - github.com/ogive-go/ogive/internal/engine
            - github.com/ogive-go/ogive/internal/spec
            - github.com/ogive-go/ogive/internal/file
            - github.com/ogive-go/ogive/internal/render
        # Layers and optimisers stand on the root.
        layers:
          list-mode: lax
          files: ["${config-path}/nn/*.go", "${config-path}/optim/*.go", "!$test"]
          deny: [*ogive]
          allow:
            - github.com/ogive-go/ogive$
            - github.com/ogive-go/ogive/nn
            - github.com/ogive-go/ogive/internal/engine
            - github.com/ogive-go/ogive/internal/file
        # Models are made of layers.
        models:
          list-mode: lax
          files: ["${config-path}/hf/**", "!$test"]
          deny: [*ogive]
          allow:
            - github.com/ogive-go/ogive$
            - github.com/ogive-go/ogive/nn
            - github.com/ogive-go/ogive/hf
            - github.com/ogive-go/ogive/internal/engine
            - github.com/ogive-go/ogive/internal/file
        # The generator runs before the rest can be built.
        generator:
          list-mode: lax
          files: ["**/internal/gen/**", "!$test"]
          deny: [*ogive]
          allow:
            - github.com/ogive-go/ogive/internal/gen
        # A target spells operations, whatever formula they come from.
        targets:
          list-mode: lax
          files: ["**/internal/gen/*/*.go", "!**/internal/gen/formula/**", "!$test"]
          deny:
            - {pkg: github.com/ogive-go/ogive/internal/gen/formula}
        # Only the engine calls kernels, which check nothing.
        kernels:
          list-mode: lax
          files: ["$all", "!**/internal/engine/**", "!$test"]
          deny:
            - {pkg: github.com/ogive-go/ogive/internal/engine/kernel}
        # No program links the generator.
        build-time:
          list-mode: lax
          files: ["$all", "!**/internal/gen/**", "!$test"]
          deny:
            - {pkg: github.com/ogive-go/ogive/internal/gen}
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # Formulas read as mathematics without a prefix on every operation.
      dot-import-whitelist: [github.com/ogive-go/ogive/internal/gen/ir]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
