# The programs that check deploy/. The tests install them into .tools/deploy.
channels: [conda-forge]
dependencies:
  - actionlint=1.7.12
  - docker-compose=5.5.1
  - kubernetes-helm=4.2.0
  - opentofu=1.11.5
  - shellcheck
