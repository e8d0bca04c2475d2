-- Posts the ray blob in the file that RAYS_FILE names.
dofile("report.lua")

wrk.method = "POST"
wrk.headers["Content-Type"] = "application/vnd.voxeld.rays"
wrk.body = assert(io.open(os.getenv("RAYS_FILE"), "rb")):read("*a")
