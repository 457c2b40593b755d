# Save this as .gitlab-ci.yml, and set the variable FOOTPATH_IMAGE to the image of the Dockerfile.
# Merge requests read the default branch's cache, so turn off "Use separate caches for protected branches".
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

default:
  image: $FOOTPATH_IMAGE

test:
  parallel: 2
  script:
    - export CC=footpath-cc CXX=footpath-c++ CFLAGS="-ffile-prefix-map=$PWD=." CXXFLAGS="-ffile-prefix-map=$PWD=."
    - cmake -S . -B build -G Ninja
    - cmake --build build
    - footpath run --label "shard $CI_NODE_INDEX" -- ctest --test-dir build -I "$CI_NODE_INDEX,,$CI_NODE_TOTAL"
    - footpath merge -o "shard-$CI_NODE_INDEX.footpath"
  artifacts:
    paths: [shard-*.footpath]

report:
  needs: [test]
  variables:
    GIT_DEPTH: "0"
    POLICY: pull
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - variables:
        POLICY: pull-push
      when: on_success
  cache:
    key: footpath-base
    paths: [base.footpath]
    policy: $POLICY
  script:
    - footpath merge --with-source -o all.footpath shard-*.footpath
    - git diff "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}" HEAD >changes.diff || true
    - set --
    - test ! -f base.footpath || set -- --against base.footpath
    - footpath export markdown -o summary.md --diff changes.diff "$@" all.footpath
    - footpath export cobertura -o coverage.xml all.footpath
    - footpath html -o coverage.html all.footpath
    - footpath cover "$@" all.footpath
    - cp all.footpath base.footpath
  coverage: /^lines\s+\d+\.\d%/
  artifacts:
    when: always
    expose_as: coverage
    paths: [summary.md, coverage.html]
    reports:
      coverage_report:
        coverage_format: cobertura
        path: coverage.xml
