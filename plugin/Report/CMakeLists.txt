target_sources(ArenaPlannerObjects PRIVATE
  Describe.cpp
  Diagnostics.cpp
  Files.cpp
  Header.cpp
  Html.cpp
  Json.cpp
  RemarkEngine.cpp
)

# Inlines the page's style sheet and scripts, and makes it a string literal.
# Editing any of them makes the next build repeat this.
function(read_page_file name variable)
  file(READ "Page/${name}" text)
  set(${variable} "${text}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "Page/${name}")
endfunction()

read_page_file(plan.html page)
read_page_file(plan.css style)
string(REPLACE "<link rel=\"stylesheet\" href=\"plan.css\">"
  "<style>\n${style}</style>" page "${page}")
foreach(name chart.js plan.js)
  read_page_file(${name} script)
  string(REPLACE "<script src=\"${name}\">" "<script>\n${script}" page "${page}")
endforeach()
file(CONFIGURE OUTPUT ReportPage.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
target_include_directories(ArenaPlannerObjects PRIVATE
  "${CMAKE_CURRENT_BINARY_DIR}")
