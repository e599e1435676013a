title: Incremental
author: the Incremental authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [_build, build, ".*", "**.ipynb_checkpoints"]

execute:
  # The chapters show their stored outputs, which `make test` holds to the code. A page in Markdown
  # stores none, so it is executed.
  execute_notebooks: force
  exclude_patterns: ["*.ipynb"]
  timeout: 300
  run_in_temp: true
  stderr_output: error

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

bibtex_bibfiles:
  - book/references/field.bib
  - book/references/live.bib
  - book/references/counts.bib
  - book/references/drift.bib
  - book/references/sfl.bib
  - book/references/svm.bib
  - book/references/beyond.bib
  - book/references/rehearsal.bib
  - book/references/unlabeled.bib

html:
  favicon: book/_static/favicon.svg

sphinx:
  local_extensions:
    encrypted_kernels: book/_ext
    equation_tags: book/_ext
    citations: book/_ext
    presets: book/_ext
    downloads: book/_ext
    glossary_links: book/_ext
    stacked_figures: book/_ext
    site_wheel: book/_ext
  config:
    # The whole list, to leave out Jupyter Book's Thebe, which throws an error on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx.ext.mathjax
      - sphinx-mathjax-offline  # must follow sphinx.ext.mathjax
      - encrypted_kernels
      - equation_tags
      - citations
      - presets
      - downloads
      - glossary_links
      - stacked_figures
      - site_wheel
    html_static_path: [book/_static]
    # The redirect that Sphinx would write names no icon, so a browser asks for one that is missing.
    html_extra_path: [book/_root]
    html_css_files: [book.css]
    html_js_files: [[js/main.js, {type: module}]]
    html_context: {default_mode: auto}  # without one, a first visit logs an error
    html_theme_options:
      navbar_persistent: []  # the default hides a second menu button, which takes the clicks
      search_bar_text: Search the book
      home_page_in_toc: true
      use_download_button: true
      show_toc_level: 2
    bibtex_reference_style: author_year_round
    bibtex_default_style: author_year_labels
    # Or the Tab key stops at every formula.
    mathjax3_config: {options: {menuOptions: {settings: {inTabOrder: false}}}}
    math_numfig: false
    myst_heading_anchors: 3
    nb_merge_streams: true
    nb_execution_show_tb: true
    default_role: code
    autodoc_member_order: bysource
    autodoc_typehints: none
    autodoc_default_options:
      undoc-members: true
      exclude-members: set_fit_request, set_partial_fit_request, set_score_request
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    # The build is offline, so only our own names can be linked.
    nitpick_ignore_regex: [["py:(class|obj)", "(?!incremental\\.).*"]]
