# `make docs` builds the site into site/. The navigation is the list in docs/index.md.
site_name: Quotum
strict: true
use_directory_urls: false
hooks: [scripts/site_hooks.py]
extra_css: [site.css]
watch: [README.md, CHANGELOG.md, CONTRIBUTING.md, SECURITY.md]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

markdown_extensions:
  - sane_lists
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - name: mermaid
          class: mermaid
          format: !!python/name:pymdownx.superfences.fence_code_format
  - toc:
      permalink: true
      # The anchors that GitHub makes, so that one link serves the repository and the site.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
