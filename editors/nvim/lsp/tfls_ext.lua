---@brief
---
--- tfls-ext finds name collisions and missing `moved` blocks in Terraform and OpenTofu, and
--- refactors without destroying anything. It runs beside `terraformls` or `tofu_ls`.
---
--- ```lua
--- vim.lsp.enable('tfls_ext')
--- ```

--- Whether a server is enabled that reports syntax errors itself.
local function has_syntax_checker()
  return vim.lsp.is_enabled('terraformls') or vim.lsp.is_enabled('tofu_ls')
end

---@type vim.lsp.Config
return {
  cmd = { 'tfls-ext', 'serve' },
  filetypes = { 'terraform', 'terraform-vars', 'opentofu', 'opentofu-vars' },
  root_markers = { '.git', '.tfls-ext.hcl', '.terraform' },
  -- Before a request, Neovim sends the pending changes of the current buffer only, and it
  -- applies an edit to the other buffers whatever their version. So none may be pending.
  flags = { debounce_text_changes = 0 },
  before_init = function(params, config)
    -- These are defaults: `settings` win over them.
    params.initializationOptions = vim.tbl_extend('keep', config.init_options or {}, {
      syntaxErrors = not has_syntax_checker(),
    })
  end,
}
