-- Neovim takes an empty .tf file for TinyFugue. The server would then never see a new
-- moved.tf until it is saved. A mapping of the user's own is left alone.
local function detected(name)
  return (vim.filetype.match({ filename = name, contents = { '' } }))
end

if detected('moved.tf') == 'tf' then
  vim.filetype.add({ extension = { tf = 'terraform' } })
end
if detected('moved.tofu') == nil then
  vim.filetype.add({ extension = { tofu = 'opentofu' } })
end
