-- Edits the files of neovim.test.ts through Neovim's own client, and prints what it saw as JSON.

local PATIENCE_MS = 120000

local client = vim.lsp.start_client({ name = "warpscope", cmd = { vim.env.WARPSCOPE, "lsp" }, root_dir = vim.fn.getcwd() })
local seen = {}

local function wait_for(what, holds)
  assert(vim.wait(PATIENCE_MS, holds, 20), "waited in vain for " .. what)
end

local function open(name)
  vim.cmd("edit " .. vim.fn.fnameescape(name))
  vim.lsp.buf_attach_client(0, client)
  wait_for("the server", function() return vim.lsp.get_client_by_id(client).initialized end)
end

local function lines(name)
  return vim.api.nvim_buf_get_lines(name and vim.fn.bufnr(name) or 0, 0, -1, true)
end

local function put_cursor_on(text)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search("\\V" .. text, "c") > 0, "no " .. text)
end

local function replace(old, new)
  put_cursor_on(old)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.api.nvim_buf_set_text(0, row - 1, column, row - 1, column + #old, { new })
end

local function ask(method, text, more)
  put_cursor_on(text)
  local parameters = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local reply = assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, parameters, PATIENCE_MS))[client]
  assert(not reply.error, vim.inspect(reply.error))
  return reply.result
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

-- The code of the first error, and the text that it underlines.
local function first_error()
  wait_for("an error", function() return #errors() > 0 end)
  local error = errors()[1]
  return { error.code, lines()[error.lnum + 1]:sub(error.col + 1, error.end_col) }
end

local function wait_until_clean()
  wait_for("no error", function() return #errors() == 0 end)
end

local function places(locations)
  return vim.tbl_map(function(item)
    return vim.fn.fnamemodify(item.filename, ":.") .. ":" .. item.lnum
  end, vim.lsp.util.locations_to_items(locations[1] and locations or { locations }, "utf-16"))
end

local function each(key, items)
  return vim.tbl_map(function(item) return item[key] end, items)
end

local function edit_shader()
  open("main.wgsl")
  replace("params.scale", "params.scael")
  seen.typo = first_error()
  local completion = ask("completion", "scael")
  seen.completion = each("label", completion.items or completion)
  replace("scael", "scale")
  wait_until_clean()

  seen.hover = table.concat(vim.lsp.util.convert_input_to_markdown_lines(ask("hover", "Params;").contents), "\n")
  seen.definition = places(ask("definition", "twice("))
  seen.references = places(ask("references", "twice(", { context = { includeDeclaration = true } }))
  seen.outline = each("name", ask("documentSymbol", "main"))

  vim.lsp.util.apply_workspace_edit(ask("rename", "twice(", { newName = "doubled" }), "utf-16")
  vim.cmd("silent wall")
end

local function mend_race()
  open("race.wgsl")
  vim.cmd("silent write")
  seen.race = first_error()[1]
  local line = errors()[1].lnum
  local range = { start = { line = line, character = 0 }, ["end"] = { line = line + 1, character = 0 } }
  local actions = ask("codeAction", "tile", { range = range, context = { diagnostics = {} } })
  seen.actions = each("title", actions)
  vim.lsp.util.apply_workspace_edit(actions[1].edit, "utf-16")
  wait_until_clean()
  vim.cmd("silent write")
end

local function edit_script()
  open("Sum.cs")
  seen.script_definition = places(ask("definition", "total +="))
  replace("total +=", "totl +=")
  seen.script_typo = first_error()
end

local function edit_assembly()
  open("count.tgpu")
  replace("ST", "STORE")
  seen.assembly_typo = first_error()
end

vim.o.hidden = true
local is_done, problem = pcall(function()
  edit_shader()
  mend_race()
  edit_script()
  edit_assembly()
end)
seen.problem = not is_done and problem or nil
io.stdout:write(vim.fn.json_encode(seen))
vim.cmd("qall!")
