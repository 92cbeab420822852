# A small bank in English and Chinese. Load it with: answer-judge import examples/bank.yaml
Databases:
  - id: db-index
    difficulty: easy
    tags: [en, sql]
    type: fact
    question: What does a database index do, and what does it cost?
    reference_answer: >-
      It speeds up queries. The database can find rows without scanning the whole table.
      It takes extra disk space. It also slows down writes, since every change must update the index too.
    key_points:
      - {text: It speeds up queries, weight: 2}
      - It takes extra disk space
      - It slows down writes
  - id: db-acid
    difficulty: medium
    tags: [en, sql]
    type: fact
    question: What do the ACID properties of a transaction guarantee?
    reference_answer: >-
      Atomicity means that a transaction happens completely or not at all. Consistency means that the data
      obeys its constraints after each transaction. Isolation means that concurrent transactions do not
      interfere with each other. Durability means that committed changes survive a crash.
    key_points:
      - A transaction happens completely or not at all
      - The data obeys its constraints after each transaction
      - Concurrent transactions do not interfere with each other
      - Committed changes survive a crash

Web services:
  - id: web-idempotent
    difficulty: medium
    tags: [en, http]
    type: fact
    question: What is an idempotent request, and why does it matter? Give an example.
    reference_answer: >-
      Repeating an idempotent request has the same effect as doing it once. That matters because
      a client can safely retry it after a timeout. For example, PUT is idempotent.
    key_points:
      - {text: Repeating it has the same effect as doing it once, weight: 2}
      - A client can safely retry the request
      - PUT is idempotent
    pitfalls:
      - An idempotent request never changes anything on the server
  - id: web-faster
    difficulty: hard
    tags: [en, performance]
    type: open
    required_count: 3
    question: Name three ways to make a slow web service respond faster.
    reference_answer: >-
      Use caching for results that are read often. Add database indexes. Move slow work to a
      background queue. Add more servers behind a load balancer. Compress the responses.
    key_points:
      - Use caching
      - Add database indexes
      - Move slow work to a background queue
      - Add more servers
      - Compress the responses

操作系统:
  - id: os-process
    difficulty: easy
    tags: [zh, 并发]
    type: fact
    question: 进程和线程有什么区别？
    reference_answer: 每个进程有独立的地址空间。同一进程内的线程共享内存。线程切换的开销比进程切换小。
    key_points:
      - 每个进程有独立的地址空间
      - 同一进程内的线程共享内存
      - 线程切换的开销比进程小
  - id: os-deadlock
    difficulty: medium
    tags: [zh, 并发]
    type: fact
    question: 什么是死锁？怎样避免？
    reference_answer: 死锁是多个线程互相等待对方持有的锁，谁都无法继续执行。按固定的顺序加锁可以避免死锁。也可以给加锁设置超时。
    key_points:
      - {text: 多个线程互相等待对方持有的锁, weight: 2}
      - 按固定的顺序加锁可以避免死锁
      - 可以给加锁设置超时

检索增强生成:
  - id: rag-basics
    difficulty: easy
    tags: [zh, rag]
    type: fact
    question: 什么是检索增强生成（RAG）？它有什么好处？
    reference_answer: RAG 先从知识库中检索相关文档，再让模型根据这些文档生成回答。它能减少模型的幻觉。更新知识时不需要重新训练模型。
    key_points:
      - 先从知识库中检索相关文档
      - 模型根据检索到的文档生成回答
      - 能减少模型的幻觉
      - 更新知识不需要重新训练模型
    pitfalls:
      - RAG 能彻底消除幻觉
  - id: rag-quality
    difficulty: hard
    tags: [zh, rag]
    type: open
    required_count: 3
    question: 列举 3 种提高检索质量的方法。
    reference_answer: 可以结合关键词检索和向量检索。可以对检索结果重新排序。可以改写用户的查询。还可以调整文档分块的大小。
    key_points:
      - 结合关键词检索和向量检索
      - 对检索结果重新排序
      - 改写用户的查询
      - 调整文档分块的大小
